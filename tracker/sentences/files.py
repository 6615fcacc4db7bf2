"""A sentence model's files, in a folder or on the Hugging Face hub, and what they say about running it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError

from tracker.errors import UserError
from tracker.sentences.bert import KNOWN_TYPES, Architecture

T = TypeVar("T")
Fetch = Callable[[list[str]], Path]  # makes the files that fit some patterns available, and gives their folder

MOST_TOKENS = 128  # of a text: its opening says what it is about, and the time grows with the length
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}

_SETTINGS = ["config*.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json", "tokenizer.json"]
_SAFETENSORS = "model.safetensors"
_ONNX = ["onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx", "model_optimized.onnx"]
_KNOWN_STEPS = {"Transformer", "Pooling", "Normalize"}


class ModelFiles(NamedTuple):
    folder: Path
    weights: Path
    architecture: Architecture
    most_tokens: int
    lower_case: bool
    prompt: str  # goes before every text
    pooling: str
    fingerprint: str  # of what decides the vectors, wherever the files lie


class _Reading(msgspec.Struct):
    max_seq_length: int | None = None
    do_lower_case: bool = False


class _Prompts(msgspec.Struct):
    prompts: dict[str, str] = {}
    default_prompt_name: str | None = None


class _Step(msgspec.Struct):
    type: str


def model_files(name: str) -> ModelFiles:
    """`name` is a folder, or a repository with an optional @revision. A model in the hub's cache needs no network."""
    if (folder := Path(name)).is_dir():
        return _files(name, lambda _: folder)
    repository, _, revision = name.partition("@")
    if "/" not in repository:
        repository = f"sentence-transformers/{repository}"  # as that library reads a bare name

    def fetch(patterns: list[str], cached: bool) -> Path:
        where = snapshot_download(
            repository, revision=revision or None, allow_patterns=patterns, local_files_only=cached
        )
        return Path(where)

    with suppress(OSError, HFValidationError, UserError):
        return _files(name, partial(fetch, cached=True))
    try:
        return _files(name, partial(fetch, cached=False))
    except (HFValidationError, RepositoryNotFoundError, RevisionNotFoundError):
        raise unusable(
            name,
            "it is neither a folder nor a model on the Hugging Face hub. A name there has its owner, as in "
            "sentence-transformers/all-MiniLM-L6-v2, and a private model needs HF_TOKEN",
        ) from None
    except OSError as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise unusable(name, f"it is no folder, and can't be downloaded ({cause}). Or copy it to a folder") from None


def unusable(name: str, reason: str) -> UserError:
    return UserError(f"Can't use the sentence model {name}: {reason}.")


def _files(name: str, fetch: Fetch) -> ModelFiles:
    folder = fetch(_SETTINGS)

    def read(file: str, kind: type[T], absent: str = "{}") -> T:
        path = folder / file
        try:
            return msgspec.json.decode(path.read_text("utf-8-sig") if path.exists() else absent, type=kind)
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            raise unusable(name, f"its {file} can't be read ({error})") from None

    if not (folder / "tokenizer.json").is_file():
        raise unusable(name, "it has no tokenizer.json")
    steps = {step.type.rpartition(".")[2] for step in read("modules.json", list[_Step], "[]")}
    if unknown := sorted(steps - _KNOWN_STEPS):
        raise unusable(name, f"it has a {unknown[0]} module, and only a transformer with pooling can be run")
    architecture, reading = read("config.json", Architecture), read("sentence_bert_config.json", _Reading)
    prompts = read("config_sentence_transformers.json", _Prompts)
    prompt = prompts.prompts.get(prompts.default_prompt_name or "", "")
    pooling = _pooling(name, read("1_Pooling/config.json", dict[str, Any]))
    weights = _weights(name, architecture, fetch)
    most_tokens = min(reading.max_seq_length or MOST_TOKENS, MOST_TOKENS)
    fingerprint = hashlib.sha256(f"{pooling} {prompt}".encode())
    try:
        for part in sorted(weights.parent.glob(f"{weights.name}*")):  # a large ONNX model has a file of data beside it
            with part.open("rb") as file:
                fingerprint.update(hashlib.file_digest(file, "sha256").digest())
    except OSError as error:
        raise unusable(name, f"its {weights.name} can't be read ({error.strerror})") from None
    return ModelFiles(
        folder, weights, architecture, most_tokens, reading.do_lower_case, prompt, pooling, fingerprint.hexdigest()[:16]
    )


def _weights(name: str, architecture: Architecture, fetch: Fetch) -> Path:
    """Safetensors come first: the network that is written from them is the faster."""
    for file in [_SAFETENSORS] * architecture.is_known + _ONNX:
        if (path := fetch([f"{file}*"]) / file).is_file():
            return path
    raise unusable(
        name, f"it has neither {_ONNX[0]} nor the {_SAFETENSORS} of a model of type {' or '.join(KNOWN_TYPES)}"
    )


def _pooling(name: str, settings: dict[str, Any]) -> str:
    """sentence-transformers writes the mode's name, and used to write a flag for each mode."""
    flagged = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "pooling_mode_" in key and on]
    mode = settings.get("pooling_mode") or " and ".join(POOLINGS.get(each, each) for each in flagged) or "mean"
    if mode not in POOLINGS.values():
        raise unusable(name, f"it pools by {mode}, and not by one of {', '.join(POOLINGS.values())}")
    return str(mode)
