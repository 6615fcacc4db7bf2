"""Texts by part of the day over the last week, so that a morning or a Monday is no surprise."""

import math

from tracker.compiled import Record, step
from tracker.topics.model.clock import DAY
from tracker.topics.model.topics import RHYTHM_PARTS

DAY_PARTS = 4


@step
def day_part_at(elapsed: float) -> int:
    return int(elapsed * DAY_PARTS / DAY)


@step
def count_at(rhythm: Record, part: int) -> float:
    return float(rhythm.counts[part % RHYTHM_PARTS]) if rhythm.part - RHYTHM_PARTS < part <= rhythm.part else 0.0


@step
def add_to_rhythm(rhythm: Record, part: int, texts: float) -> None:
    for begun in range(max(rhythm.part, part - RHYTHM_PARTS) + 1, part + 1):
        rhythm.counts[begun % RHYTHM_PARTS] = 0
    rhythm.part = max(rhythm.part, part)
    if part > rhythm.part - RHYTHM_PARTS:
        rhythm.counts[part % RHYTHM_PARTS] = max(rhythm.counts[part % RHYTHM_PARTS] + texts, 0.0)


@step
def pool_rhythms(rhythm: Record, other: Record) -> None:
    for part in range(max(other.part - RHYTHM_PARTS + 1, 0), other.part + 1):
        add_to_rhythm(rhythm, part, count_at(other, part))


@step
def daily_texts(rhythm: Record) -> float:
    """The mean of the last week."""
    texts = 0.0
    for part in range(RHYTHM_PARTS):
        texts += rhythm.counts[part]
    return float(texts * DAY_PARTS / min(max(rhythm.part, DAY_PARTS), RHYTHM_PARTS))


@step
def share_at_this_hour(stream: Record, topic: Record, before: float) -> float:
    """The topic's highest share at about this time of day in the last seven days, less what chance may have added."""
    highest = 0.0
    for day in range(1, RHYTHM_PARTS // DAY_PARTS):
        for part in range(stream.part - day * DAY_PARTS - 1, stream.part - day * DAY_PARTS + 2):
            texts = count_at(topic, part) if 0 <= part < day_part_at(before) else 0.0
            highest = max(highest, (texts - 1.5 * math.sqrt(texts)) / (count_at(stream, part) + 1))
    return highest
