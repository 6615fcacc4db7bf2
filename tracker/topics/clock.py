"""The stream's clock: it follows the texts' times, but no stray date moves it."""

import math

from tracker.compiled import Record, step
from tracker.topics.state import CLOCK_READINGS

DAY = 86400.0
_LEAST_STEP = 3600.0  # a step of this length, or of so many usual gaps, is believed at once
_USUAL_GAPS = 20
_LONG_STEP = 2 * DAY  # a shorter one needs a second text, and a longer one most of the latest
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
def _believed_time(stream: Record, time: float) -> float:
    """What the latest readings, of which `time` is the last, bear out; NaN while nothing is."""
    before = stream.readings[(stream.readings_taken - 2) % CLOCK_READINGS]
    if abs(time - stream.time) <= _LONG_STEP:
        is_usual = time - stream.time <= max(_LEAST_STEP, _USUAL_GAPS * stream.elapsed / stream.readings_taken)
        return time if is_usual else float(min(time, before))
    if stream.readings_taken == 1 or (stream.readings_taken == 2 and abs(before - time) > _LONG_STEP):
        return math.nan
    return _median_reading(stream)


@step
def read_clock(settings: Record, stream: Record, time: float) -> None:
    if not math.isnan(time):
        stream.readings[stream.readings_taken % CLOCK_READINGS] = time
        stream.readings_taken += 1
        stream.last_dated, time = stream.read, _believed_time(stream, time)
        stream.readings_behind = stream.readings_behind + 1 if time < stream.time - _LONG_STEP else 0
        if math.isnan(stream.time):
            stream.time, stream.last_tick = time, stream.read
        elif time > stream.time or stream.readings_behind >= _READINGS_TO_GO_BACK:
            # Going back takes time too, as in a file with the newest text first.
            stream.elapsed += abs(time - stream.time)
            stream.time, stream.last_tick, stream.readings_behind = time, stream.read, 0
    # Where times have stopped coming or moving, the rules go by counts again.
    stream.has_times = (
        not math.isnan(stream.time)
        and stream.read - stream.last_dated < settings.window_texts
        and stream.read - stream.last_tick < settings.window_limit
    )
