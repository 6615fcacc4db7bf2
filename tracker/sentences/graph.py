"""Writing ONNX nodes, and the two steps that use 8-bit weights: a product and a look-up."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = NDArray[np.float32]
OPSET = 17
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators


class GraphWriter:
    """Collects nodes and constants. A value is known by its name."""

    def __init__(self, eight_bits: bool, opset: int = OPSET) -> None:
        self.eight_bits, self._opset = eight_bits, opset
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._rounded: dict[str, tuple[str, str]] = {}

    def add(self, operator: str, *inputs: str | NDArray[Any] | np.generic, domain: str = "", **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        output = f"tracker.value.{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"tracker.constant.{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def product(self, tokens: str, weights: Weights) -> str:
        """`tokens @ weights`."""
        if not self.eight_bits:
            return self.add("MatMul", tokens, weights)
        if tokens not in self._rounded:
            self._rounded[tokens] = self._round(tokens)
        whole_tokens, token_steps = self._rounded[tokens]
        whole_weights, weight_steps = _in_steps(weights, axis=0)
        operands = whole_tokens, whole_weights, np.float32(1), weight_steps.ravel(), np.uint8(128)
        return self.add("Mul", self.add("MatMulIntegerToFloat", *operands, domain=RUNTIME_DOMAIN), token_steps)

    def rows(self, parts: Iterable[Weights], ids: str) -> str:
        """`table[ids]`. The table comes in parts, since a multilingual one takes 400 MB until it is rounded."""
        if not self.eight_bits:
            return self.add("Gather", np.concatenate(list(parts)), ids)
        whole, steps = map(np.concatenate, zip(*(_in_steps(part, axis=1) for part in parts), strict=True))
        found = self.add("Cast", self.add("Gather", whole, ids), to=TensorProto.FLOAT)
        return self.add("Mul", found, self.add("Gather", steps, ids))

    def _round(self, tokens: str) -> tuple[str, str]:
        """Each token gets a step of its own. With one for a whole batch, as is usual, texts would sway each other."""
        sizes = self.add("Abs", tokens)
        if self._opset < 18:
            peaks = self.add("ReduceMax", sizes, axes=[-1])
        else:
            peaks = self.add("ReduceMax", sizes, np.array([-1], np.int64))
        steps = self.add("Add", self.add("Div", peaks, np.float32(127)), np.float32(1e-20))
        counted = self.add("Mul", tokens, self.add("Reciprocal", steps))
        return self.add("QuantizeLinear", counted, np.float32(1), np.uint8(128)), steps


def _in_steps(weights: Weights, axis: int) -> tuple[NDArray[np.int8], Weights]:
    """Whole numbers, and the step of each column (axis 0) or row (axis 1) that they count."""
    peaks = np.maximum(weights.max(axis, keepdims=True), -weights.min(axis, keepdims=True))
    steps = np.maximum(peaks / np.float32(127), np.float32(1e-20))
    return np.rint(weights / steps).astype(np.int8), steps
