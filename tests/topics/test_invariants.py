"""What holds for every stream, under every setting."""

import math
import os
import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.feeds import BACKGROUND, MONDAY, Feed, subject
from tracker import Text, Tracker
from tracker.evaluation.tickets import tickets
from tracker.sentences.vectors import MEANING_SIZE, meanings_of

pytestmark = pytest.mark.property


def random_case(seed):
    """Settings at their edges, and a feed with all kinds of trouble."""
    chance = random.Random(seed)
    options = {
        "model.window": chance.choice([10, 100, 600, 3000, "2h", "3d"]),
        "model.starting_set": chance.choice([1, 30, 600]),
        "model.starting_topics": chance.choice([0, 0, 1, 40]),
        "model.weighting": chance.choice(["tfidf", "tfidf", "raw"]),
        "model.min_support": chance.choice([2, 3, 3, 12]),
        "model.max_topics": chance.choice([2, 10, 2000]),
        "model.max_vocabulary": chance.choice([1000, 100_000]),
        "model.epsilon": chance.choice([0.1, 0.9]),
        "model.retire_after": chance.choice(["1m", "3d"]),
    }
    feed, time, timed, streams, texts = Feed(seed), MONDAY, chance.random() < 0.7, chance.choice(["a", "abc"]), []
    vectors = np.random.default_rng(seed).normal(size=(4014, MEANING_SIZE))
    for number in range(4000):
        time += timedelta(seconds=chance.expovariate(1 / chance.choice([1, 100, 1000])))
        words = subject((number // 150 + chance.choice([0, 0, 1, 2, 3])) % 14, 12)
        ordinary = feed.about(words + subject(chance.randrange(14), 2), chance.randint(1, 9), chance.randint(0, 5))
        long = " ".join(chance.choices(BACKGROUND + words * 40, k=chance.choice([300, 300, 3000])))
        text = chance.choices([ordinary, "", long, texts[-1].text if texts else ""], [90, 3, 2, 5])[0]
        stamp = chance.choices([time, None, datetime(2099, 1, 1, tzinfo=UTC)], [98, 1, 1])[0] if timed else None
        text_id = str(number - chance.randrange(30) if chance.random() < 0.05 else number)
        texts.append(Text(text, text_id, stamp, chance.choice(streams), chance.choice([None, "x", "y"])))
        if seed % 3 == 2 and number >= seed % 2 * 900 and chance.random() < 0.9:
            texts[-1].meaning = meanings_of(vectors[None, number] + vectors[4000 + number // 150 % 14]).tobytes()
    return options, texts


def run(tracker, batches):
    updates = [tracker.feed(batch) for batch in batches]
    return [each for update in updates for each in update.events], [
        each for update in updates for each in update.assignments
    ]


@pytest.mark.parametrize("seed", range(12))
def test_batching_and_checkpoints_change_nothing(seed, tmp_path):
    options, texts = random_case(seed)
    whole = Tracker(options)
    expected = run(whole, [texts])

    chance = random.Random(seed)
    cuts = sorted({0, len(texts), *chance.sample(range(len(texts)), 25), *range(2000, 2100)})
    tracker, events, assignments = Tracker(options), [], []
    for start, end in pairwise(cuts):
        update = tracker.feed(texts[start:end])
        events += update.events
        assignments += update.assignments
        tracker.weigh(texts[start].text or "word", texts[start].stream)
        if chance.random() < 0.05:
            tracker.topics()
            tracker.save(tmp_path / "cut")
            tracker = Tracker.load(tmp_path / "cut")
    assert (events, assignments) == expected
    assert tracker.digest() == whole.digest()
    assert tracker.topics() == whole.topics()


@pytest.mark.parametrize("seed", range(12, 20))
def test_the_output_keeps_the_contract(seed):
    options, texts = random_case(seed)
    tracker, states, themes, event_ids = Tracker(options), {}, {}, set()
    allowed_before = {"emerged": {None}, "revived": {"retired"}, "grouped": {"live", "retired"}}
    for text in texts:
        update = tracker.feed(text)
        named = {key for key, state in states.items() if state == "live"}
        for event in update.events:
            data, key = event.data, (event.data.stream, event.data.topic)
            assert states.get(key) in allowed_before.get(event.kind, {"live"})
            assert event.kind != "merged" or states[data.stream, data.into] == "live"
            assert data.label
            assert len(data.keywords) <= 10
            assert data.examples
            assert data.support >= 1
            assert data.position == tracker.streams[data.stream].position
            assert (data.severity is not None) == (event.kind in ("emerged", "surged", "revived"))
            assert event.kind != "surged" or (event.is_alarm and 0 < data.rate.expected < data.rate.observed <= 1)
            assert (event.source, event.id) not in event_ids
            event_ids.add((event.source, event.id))
            if event.kind != "grouped":
                states[key] = event.kind if event.kind in ("merged", "retired") else "live"
                named.add(key)
            assert event.kind in ("emerged", "grouped", "merged") or data.theme == themes[key]
            themes[key] = data.theme
        assert text.id in [each.id for each in update.assignments]
        for each in update.assignments:
            assert 0 <= each.distance <= 1
            assert (each.topic is None) == (each.status in ("emerging", "empty")) == (not each.weights)
            if each.weights:
                assert sum(each.weights.values()) == pytest.approx(1)
                assert each.weights[each.topic] >= max(each.weights.values()) - 1e-3
                assert min(each.weights.values()) > 0
                assert {(each.stream, topic) for topic in each.weights} <= named
    assert all(topic.theme == themes[topic.stream, topic.id] for topic in tracker.topics())
    sizes = Counter((topic.stream, topic.theme) for topic in tracker.topics() if topic.theme)
    assert sizes == {(theme.stream, theme.id): len(theme.topics) for theme in tracker.themes()}
    assert min(sizes.values(), default=2) >= 2


def test_a_stream_gives_the_same_alone_as_among_others():
    options, texts = random_case(1)
    texts = [msgspec.structs.replace(text, stream="ab"[i % 2]) for i, text in enumerate(texts)]
    events, assignments = run(Tracker(options), [texts])
    alone = run(Tracker(options), [texts[::2]])
    assert alone == ([e for e in events if e.data.stream == "a"], [a for a in assignments if a.stream == "a"])


def test_the_hash_seed_changes_nothing():
    program = (
        "from itertools import islice; from tracker import Tracker; from tracker.evaluation.tickets import tickets;"
        "tracker = Tracker(); tracker.feed(each.text for each in islice(tickets(0), 1500)); print(tracker.digest())"
    )
    other = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    tracker = Tracker()
    tracker.feed(each.text for each in islice(tickets(0), 1500))
    assert other.strip() == tracker.digest()


def test_memory_is_bounded_under_an_endless_vocabulary():
    feed, sizes = Feed(max_vocabulary=5000, max_topics=20), []
    for turn in range(24):
        subjects = [subject(turn * 3 + i) for i in range(5)]
        strings = [feed.about(feed.random.choice(subjects), background=0) for _ in range(2000)]
        feed.send(*(f"{each} {feed.random.choice(BACKGROUND)}{feed.random.choice(BACKGROUND)}" for each in strings))
        arrays = feed.tracker.streams["default"].columns()
        sizes.append(sum(array.nbytes for name, array in arrays.items() if not name.startswith("history")))
    assert max(sizes[17:]) < 1.05 * max(sizes[10:17])
    assert feed.tracker.weigh(" ".join(subjects[-1])).topic is not None


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(), min_size=1, max_size=12))
def test_any_text_keeps_the_numbers_finite(strings):
    tracker = Tracker({"model.starting_set": 5, "model.min_support": 2})
    texts = [Text(f"{first} {second}") for first in strings for second in strings]
    assignments = tracker.feed(texts).assignments + tracker.finish().assignments
    assert len({each.id for each in assignments}) == len(texts)
    assert all(math.isfinite(each.distance + sum(each.weights.values())) for each in assignments)
    assert np.isfinite(tracker.streams["default"].engine.model.topics.profiles["terms"]["weight"]).all()
