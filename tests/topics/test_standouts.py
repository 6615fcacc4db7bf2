import random

import msgspec
import pytest
from scipy.stats import binom

from tracker.api import Tracker
from tracker.config import Config
from tracker.evaluation.helpdesk import fields_of
from tracker.evaluation.tickets import tickets
from tracker.storage.checkpoint import Checkpoint
from tracker.topics.reporting.standouts import surprise


@pytest.mark.property
def test_chance_makes_a_value_stand_out_less_than_once_in_100_times():
    for texts in (3, 5, 12, 32, 200):
        for values in (2, 5, 40):
            passing = [hits for hits in range(1, texts + 1) if surprise(hits, texts, 1 / values, values) > 0]
            assert values * binom.pmf(passing, texts, 1 / values).sum() <= 0.01
    assert surprise(7, 9, 0.12, 5) > 0


def test_an_alarm_names_the_value_however_the_texts_are_batched_or_restored():
    chance = random.Random(0)
    texts = [msgspec.structs.replace(each.text, fields=fields_of(each.label, chance)) for each in tickets(days=9)]
    events = Tracker().feed(texts).events
    assert {(each.field, each.value) for event in events if (each := event.data.standout)} == {("version", "4.2.0")}

    first = next(event.data.position for event in events if event.data.standout)
    tracker = Tracker()
    pieces = tracker.feed(texts[: first - 2]).events
    tracker = Tracker.from_checkpoint(Checkpoint.from_bytes(tracker.checkpoint().to_bytes()), Config())
    for start in range(first - 2, len(texts), 7):
        pieces += tracker.feed(texts[start : start + 7]).events
    assert pieces == events
