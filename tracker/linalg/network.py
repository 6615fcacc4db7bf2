"""A small neural network: two hidden layers of rectified units, and a direct path from the inputs.

Its sums run in a fixed order, so its result is the same on every processor.
"""

from typing import Any

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, record
from tracker.compiled.stack import local_array

_WIDEST = 64


def network_type(inputs: int, first: int, second: int) -> np.dtype[Any]:
    return record(
        first=(f4, (inputs, first)),
        first_bias=(f4, first),
        second=(f4, (first, second)),
        second_bias=(f4, second),
        last=(f4, second),
        direct=(f4, inputs),
        bias=f4,
    )


@step
def _layer(inputs: Array, weights: Array, biases: Array, outputs: Array) -> None:
    sums = local_array(_WIDEST, np.float32)  # nothing else points here, which lets the loops be vectorised
    for j in range(len(biases)):
        sums[j] = biases[j]
    whole = len(weights) // 4 * 4
    for i in range(0, whole, 4):  # four at a time, since each round waits for the last
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        for j in range(len(biases)):
            sums[j] += (a * weights[i, j] + b * weights[i + 1, j]) + (c * weights[i + 2, j] + d * weights[i + 3, j])
    for i in range(whole, len(weights)):
        for j in range(len(biases)):
            sums[j] += inputs[i] * weights[i, j]
    for j in range(len(biases)):
        outputs[j] = sums[j] if sums[j] > 0 else np.float32(0)


@step
def evaluate(network: Record, inputs: Array) -> float:
    first, second = local_array(_WIDEST, np.float32), local_array(_WIDEST, np.float32)
    _layer(inputs, network.first, network.first_bias, first)
    _layer(first, network.second, network.second_bias, second)
    total = network.bias
    for i in range(len(network.last)):
        total += second[i] * network.last[i]
    for i in range(len(network.direct)):
        total += inputs[i] * network.direct[i]
    return float(total)


@step
def rough_log(value: float) -> float:
    """Within 0.06 of the logarithm, exact at powers of 2, and several times as fast: enough for a network's inputs."""
    return float(np.float32(np.float32(value).view(np.int32) - 0x3F800000) * np.float32(8.262958e-8))


@step
def decay(x: float) -> float:
    """exp(-x) for x >= 0, to a thousandth where that is over a thousandth, and never denormal. Twice as fast."""
    part = min(x, 40.0) * 0.125
    root = 1 / (1 + part * (1 + part * (0.5 + part * (1 / 6 + part * (1 / 24 + part * (1 / 120 + part / 600))))))
    root *= root
    root *= root
    return root * root
