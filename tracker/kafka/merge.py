"""Putting the texts of several partitions in order of time."""

import math
from collections.abc import Sequence

import numpy as np


def merge_order(queues: Sequence[Sequence[float]], more_to_come: Sequence[bool], limit: int) -> list[int]:
    """Whose turn it is, as indexes into `queues`, for as long as that is sure and at most `limit` times.

    Each queue holds one partition's times in the order of its offsets, which is never changed. A partition with
    more to come holds back what is later than its last time. An idle one holds back nothing.
    """
    keys = [_sort_keys(times) for times in queues]
    waiting_for = [(key[-1] if len(key) else -math.inf) for key, more in zip(keys, more_to_come, strict=True) if more]
    joined = np.concatenate(keys)
    sure = int(np.count_nonzero(joined <= min(waiting_for, default=math.inf)))
    owners = np.repeat(np.arange(len(keys)), [len(key) for key in keys])
    order: list[int] = owners[np.argsort(joined, kind="stable")[: min(sure, limit)]].tolist()
    return order


def _sort_keys(times: Sequence[float]) -> np.ndarray:
    keys = np.array(times, float)
    # A text dated later than its successor would hold up its whole partition, so it goes with the successor.
    keys[:-1] = np.minimum(keys[:-1], keys[1:])
    return np.maximum.accumulate(keys)
