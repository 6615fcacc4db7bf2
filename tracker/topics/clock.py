"""The stream's clock: it follows the texts' times, but no stray date moves it."""

import math

from tracker.compiled import Record, step
from tracker.topics.state import CLOCK_READINGS

DAY = 86400.0
_TRUSTED_STEP = 2 * DAY
_READINGS_TO_GO_BACK = 20


@step
def _median_reading(stream: Record) -> float:
    count = min(stream.readings_taken, CLOCK_READINGS)
    for i in range(count):
        below = 0
        for j in range(count):
            below += stream.readings[j] < stream.readings[i] or (stream.readings[j] == stream.readings[i] and j < i)
        if below == (count - 1) // 2:
            return float(stream.readings[i])
    return math.nan


@step
def read_clock(stream: Record, time: float) -> None:
    if math.isnan(time):
        return
    stream.readings[stream.readings_taken % CLOCK_READINGS] = time
    stream.readings_taken += 1
    if not abs(time - stream.time) <= _TRUSTED_STEP:
        median = _median_reading(stream)
        if stream.readings_taken == 1 or (
            stream.readings_taken == 2 and abs(stream.readings[0] - time) > _TRUSTED_STEP
        ):
            return
        if abs(time - median) > _TRUSTED_STEP:
            time = median
    stream.readings_behind = stream.readings_behind + 1 if time < stream.time - _TRUSTED_STEP else 0
    if math.isnan(stream.time) or stream.readings_behind >= _READINGS_TO_GO_BACK:
        stream.time = time
    elif time > stream.time:
        stream.elapsed += time - stream.time
        stream.time = time
