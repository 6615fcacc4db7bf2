"""Texts by part of the day over the last week, so that a morning or a Monday is no surprise."""

import math

from tracker.compiled import Array, Record, step
from tracker.topics.clock import DAY
from tracker.topics.state import DAY_PARTS, RHYTHM_PARTS, State


@step
def day_part_at(elapsed: float) -> int:
    return int(elapsed * DAY_PARTS / DAY)


@step
def count_in_rhythm(stream: Record, rhythm: Array, elapsed: float) -> None:
    if day_part_at(elapsed) > stream.day_part - RHYTHM_PARTS:
        rhythm[day_part_at(elapsed) % RHYTHM_PARTS] += 1


@step
def turn_to_day_part(state: State, now: int) -> None:
    """Clear the counts for the parts of the day that have begun."""
    stream = state.stream[0]
    for part in range(max(stream.day_part, now - RHYTHM_PARTS) + 1, now + 1):
        stream.rhythm[part % RHYTHM_PARTS] = 0
        for slot in range(stream.topics_used):
            state.topics[slot].rhythm[part % RHYTHM_PARTS] = 0
    stream.day_part = now


@step
def daily_texts(stream: Record) -> float:
    """The mean of the last week; 0 without times."""
    texts = 0.0
    for part in range(RHYTHM_PARTS if stream.has_times else 0):
        texts += stream.rhythm[part]
    return float(texts * DAY_PARTS / min(max(stream.day_part, DAY_PARTS), RHYTHM_PARTS))


@step
def share_at_this_hour(stream: Record, topic: Record, before: float) -> float:
    """The topic's highest share at about this time of day in the last seven days, less what chance may have added."""
    highest = 0.0
    for day in range(1, RHYTHM_PARTS // DAY_PARTS):
        for part in range(stream.day_part - day * DAY_PARTS - 1, stream.day_part - day * DAY_PARTS + 2):
            texts = topic.rhythm[part % RHYTHM_PARTS] if part < day_part_at(before) else 0
            highest = max(highest, (texts - 1.5 * math.sqrt(texts)) / (stream.rhythm[part % RHYTHM_PARTS] + 1))
    return highest
