"""Running a model's network: token ids in, vectors out. A text's vector never depends on the rest of its batch."""

import logging
import sys
from contextlib import redirect_stdout

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from tracker.sentences.bert import bert_network
from tracker.sentences.exported import exported_network, mixes_texts
from tracker.sentences.files import ModelFiles

log = logging.getLogger(__name__)

_CUDA = "CUDAExecutionProvider"
_GPUS = (_CUDA, "MIGraphXExecutionProvider", "ROCMExecutionProvider")
_CPU = "CPUExecutionProvider"
_CPU_BATCH_TOKENS = 256  # more would leave the processor's cache
_GPU_BATCH_TOKENS = 2048
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_POOLED = "sentence_embedding"  # the output of an export that includes the pooling


class Network:
    """Threads may share it. On a processor, each run takes one core."""

    def __init__(self, files: ModelFiles) -> None:
        self._pooling = files.pooling
        gpus = [each for each in _GPUS if each in onnxruntime.get_available_providers()]
        self.on_gpu = bool(gpus) and self._open_on_gpu(files, gpus)
        if not self.on_gpu:
            self._open(files, [_CPU], eight_bits=True)
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED if _POOLED in outputs else outputs[0]
        self._inputs = {each.name: _INTEGERS.get(each.type) for each in self._session.get_inputs()}

    def batch_size(self, length: int) -> int:
        """How many texts of this many tokens to run at once."""
        return 1 if self._mixes_texts else max((_GPU_BATCH_TOKENS if self.on_gpu else _CPU_BATCH_TOKENS) // length, 1)

    def vectors(self, texts: list[list[int]]) -> NDArray[np.floating]:
        """The texts are equally long, and no more than `batch_size`."""
        ids = np.array(texts)
        if self.on_gpu:
            # A GPU chooses its routines by the batch's shape, and they round differently.
            ids = np.resize(ids, (self.batch_size(ids.shape[1]), ids.shape[1]))
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape)[1],
        }
        feed = {name: known[name].astype(kind) for name, kind in self._inputs.items() if name in known}
        output: NDArray[np.floating] = self._session.run([self._output], feed)[0][: len(texts)]
        return np.nan_to_num(output if output.ndim == 2 else _pooled(output, self._pooling))

    def _open_on_gpu(self, files: ModelFiles, gpus: list[str]) -> bool:
        """Whether it could. The runtime lists the kinds that it was built for, also where the machine has none."""
        with redirect_stdout(sys.stderr):  # the runtime prints its troubles, and a command's output must stay clean
            if _CUDA in gpus:
                onnxruntime.preload_dlls()  # or it misses the CUDA libraries that pip has installed
            self._open(files, gpus, eight_bits=False)
        if (chosen := self._session.get_providers()[0]) not in gpus:
            log.warning("ONNX Runtime can't use a GPU here, so the sentence model runs on the processor")
        return chosen in gpus

    def _open(self, files: ModelFiles, providers: list[str], eight_bits: bool) -> None:
        if files.weights.suffix == ".onnx":
            network = exported_network(files.weights, eight_bits)
        else:
            network = bert_network(files.weights, files.architecture, files.most_tokens, eight_bits)
        self._mixes_texts, written = mixes_texts(network), network.SerializeToString()
        del network
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.use_deterministic_compute = True
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.add_session_config_entry("session.x64quantprecision", "1")  # or sums overflow on x86 without VNNI
        self._session = onnxruntime.InferenceSession(written, options, providers)


def _pooled(tokens: NDArray[np.floating], pooling: str) -> NDArray[np.floating]:
    match pooling:
        case "cls":
            return tokens[:, 0]
        case "lasttoken":
            return tokens[:, -1]
        case "max":
            return np.asarray(tokens.max(axis=1))
    return np.asarray(tokens.mean(axis=1))
