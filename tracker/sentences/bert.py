"""The network of a BERT-like model, written from its safetensors. It takes texts of one length, so it has no mask."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from onnx import ModelProto, TensorProto, helper
from safetensors import safe_open

from tracker.sentences.graph import OPSET, RUNTIME_DOMAIN, GraphWriter, Weights


class Architecture(Struct, frozen=True):
    """What config.json says of the network."""

    model_type: str = ""
    hidden_act: str = "gelu"
    position_embedding_type: str = "absolute"
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-12
    pad_token_id: int | None = None

    @property
    def is_known(self) -> bool:
        return self.model_type in _FAMILIES and (self.hidden_act, self.position_embedding_type) == ("gelu", "absolute")


class _Family(NamedTuple):
    """What a layer's attention weights are called, and whether positions count on from the padding's id."""

    query_key_value: tuple[str, str, str] = ("self.query", "self.key", "self.value")
    output: str = "output.dense"
    norm: str = "output.LayerNorm"
    counts_from_padding: bool = True


_FAMILIES = {
    "bert": _Family(counts_from_padding=False),
    "roberta": _Family(),
    "xlm-roberta": _Family(),
    "mpnet": _Family(("attn.q", "attn.k", "attn.v"), "attn.o", "LayerNorm"),
}
KNOWN_TYPES = tuple(_FAMILIES)
_WORDS = "embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 4096
_TOKEN_TYPES = "embeddings.token_type_embeddings.weight"
_DISTANCES = "encoder.relative_attention_bias.weight"


def bert_network(path: Path, architecture: Architecture, most_tokens: int, eight_bits: bool) -> ModelProto:
    graph = GraphWriter(eight_bits)
    with safe_open(path, "numpy") as file:
        names = file.keys()
        prefix = next((name.removesuffix(_WORDS) for name in names if name.endswith(_WORDS)), "")

        def weights(name: str) -> Weights:
            return np.asarray(file.get_tensor(prefix + name), np.float32)

        writer = _BertWriter(graph, architecture, weights)
        length = graph.add("Shape", "input_ids", start=1)
        words = graph.rows(_in_parts(file.get_slice(prefix + _WORDS)), "input_ids")
        tokens = writer.embeddings(words, length, typed=prefix + _TOKEN_TYPES in names)
        bias = writer.distance_bias(length, most_tokens) if prefix + _DISTANCES in names else ""
        for layer in range(architecture.num_hidden_layers):
            tokens = writer.layer(tokens, f"encoder.layer.{layer}", bias)
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])]
    outputs = [helper.make_tensor_value_info(tokens, TensorProto.FLOAT, ["texts", "tokens", "width"])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
        ir_version=8,
    )


def _in_parts(table: Any) -> Iterator[Weights]:
    rows = table.get_shape()[0]
    for start in range(0, rows, _ROWS_AT_ONCE):
        yield np.asarray(table[start : min(start + _ROWS_AT_ONCE, rows)], np.float32)


class _BertWriter:
    def __init__(self, graph: GraphWriter, architecture: Architecture, weights: Callable[[str], Weights]) -> None:
        self._graph = graph
        self._architecture = architecture
        self._family = _FAMILIES[architecture.model_type]
        self._weights = weights

    def embeddings(self, words: str, length: str, typed: bool) -> str:
        first = (self._architecture.pad_token_id or 0) + 1 if self._family.counts_from_padding else 0
        positions = self._weights("embeddings.position_embeddings.weight")[first:]
        if typed:
            positions = positions + self._weights(_TOKEN_TYPES)[0]
        used = self._graph.add("Slice", positions, np.zeros(1, np.int64), length)
        return self._normed_sum(words, used, "embeddings.LayerNorm")

    def distance_bias(self, length: str, most_tokens: int) -> str:
        """MPNet's bias of attention by the distance between tokens: exact up to 8, then in steps of √2 up to 128."""
        ahead = np.arange(most_tokens) - np.arange(most_tokens)[:, None]
        far = np.minimum(8 + np.floor(2 * np.log2(np.maximum(np.abs(ahead), 8) / 8)), 15).astype(int)
        buckets = np.where(np.abs(ahead) < 8, np.abs(ahead), far) + 16 * (ahead > 0)
        table = self._weights(_DISTANCES)[buckets].transpose(2, 0, 1)[None]
        ends = self._graph.add("Concat", length, length, axis=0)
        return self._graph.add("Slice", table, np.zeros(2, np.int64), ends, np.array([2, 3], np.int64))

    def layer(self, tokens: str, name: str, bias: str) -> str:
        add, family = self._graph.add, self._family
        parts = [self._linear(tokens, f"{name}.attention.{part}") for part in family.query_key_value]
        heads = self._architecture.num_attention_heads
        attended = add("MultiHeadAttention", *parts, "", "", bias, domain=RUNTIME_DOMAIN, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.{family.output}")
        tokens = self._normed_sum(attended, tokens, f"{name}.attention.{family.norm}")
        inner = add("Gelu", self._linear(tokens, f"{name}.intermediate.dense"), domain=RUNTIME_DOMAIN)
        return self._normed_sum(self._linear(inner, f"{name}.output.dense"), tokens, f"{name}.output.LayerNorm")

    def _linear(self, tokens: str, name: str) -> str:
        product = self._graph.product(tokens, self._weights(f"{name}.weight").T)
        return self._graph.add("Add", product, self._weights(f"{name}.bias"))

    def _normed_sum(self, first: str, second: str, name: str) -> str:
        scale, shift = self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
        total = self._graph.add("Add", first, second)
        return self._graph.add("LayerNormalization", total, scale, shift, epsilon=self._architecture.layer_norm_eps)
