"""Checkpoints that version 0.1.0 wrote. Never make them anew.

Their extras say what that version knew. The bigger one has generated texts on 14 subjects. Its stream `news` has times,
retired topics, a merge within the window and a topic that quotes a password. The others have no times, names that are
not in NFC, an edited text, or a starting set that is not full.
"""

from pathlib import Path

import msgspec
import numpy as np
import pytest

from tracker.api import Tracker
from tracker.records import Text
from tracker.storage.checkpoint import Checkpoint

SMALL, BIG = (Path(__file__).with_name(f"{name}.checkpoint") for name in ("format-1", "format-1-streams"))
OLD_CAFE, CAFE = "cafe\u0301", "caf\u00e9"
PASSWORD = "Zx9plorkle77"


@pytest.fixture(scope="module")
def known():
    return Checkpoint.load(BIG).extras


@pytest.fixture
def tracker():
    return Tracker.load(BIG)


def about(subject, turn, stream):
    return Text(" ".join(np.roll(subject, turn)[:4]), f"{subject[0]}-{turn}", stream=stream, author=str(turn))


def test_the_small_one_loads_and_goes_on():
    topics = Checkpoint.load(SMALL).extras["topics"]
    assert len(set(topics.values()) - {None}) == 3
    tracker = Tracker.load(SMALL)
    assert {topic.id for topic in tracker.topics()} >= set(topics.values())
    assert {subject: tracker.weigh(subject).topic for subject in topics} == topics
    update = tracker.feed([f"{subject} again" for subject in topics] + ["other"] * 20)
    last = {each.id: each.topic for each in update.assignments}
    assert [last[number] for number in ("37", "38", "39")] == list(topics.values())


def test_every_topic_keeps_its_id_words_counts_and_examples(tracker, known):
    topics = {(topic.stream, topic.id): msgspec.to_builtins(topic) for topic in tracker.topics()}
    assert len(topics) == len(known["topics"]) and {each["state"] for each in topics.values()} == {"live", "retired"}
    for old in known["topics"]:
        new = topics[old["stream"].replace(OLD_CAFE, CAFE), old["id"]]
        assert all(new[key] == old[key] for key in ("state", "lifetime", "share"))
        if PASSWORD not in old["label"]:
            # Its words are weighed anew, which may move one of them out of the first ten.
            assert len(set(old["label"].replace(",", "").split()) - set(" ".join(new["keywords"]).split())) <= 1
            assert tracker.weigh(old["label"], new["stream"]).nearest[0].topic == old["id"]
            assert sorted(map(str, new["examples"])) == sorted(map(str, old["examples"]))


def test_every_stream_keeps_its_window_clock_and_history(tracker, known):
    same = (
        "position",
        "time",
        "starting_texts_needed",
        "live_topics",
        "window_size",
        "emerging_size",
        "vocabulary_size",
    )
    for name, old in known["status"].items():
        stream = tracker.streams[name.replace(OLD_CAFE, CAFE)]
        new = msgspec.to_builtins(stream.status())
        assert [new[key] for key in same] == [old[key] for key in same]
        assert [[each.number, each.kind, each.topic] for each in stream.history.entries] == known["events"][name]
        assert {each.event().data.stream for each in stream.history.entries} <= {stream.name}
        assert stream.history.topic_tallies()[3].sum() == known["tallied"][name]


def test_texts_of_a_merged_topic_are_in_its_heir(tracker):
    stream = tracker.streams["news"]
    (merged,) = [each for each in stream.history.entries if each.kind == "merged"]
    columns = stream.columns()
    is_matched = columns["texts.status"] == 0
    assert columns["window.oldest"] < merged.position - 50 and (columns["texts.topic"][is_matched] >= 0).all()
    assert merged.into in columns["topics.id"][columns["texts.topic"][is_matched]]


@pytest.mark.parametrize("stream", ["news", OLD_CAFE])
def test_tracking_goes_on_in_the_live_topics(tracker, known, stream):
    live = {topic: subject for topic, subject in zip(known["weighed"][stream], known["subjects"], strict=True) if topic}
    update = tracker.feed([about(subject, turn, stream) for turn in range(30) for subject in live.values()])
    last = {each.id: each.topic for each in update.assignments}
    for topic, subject in live.items():
        assert sum(last[f"{subject[0]}-{turn}"] == topic for turn in range(30)) >= 24
    assert not {event.kind for event in update.events} & {"emerged", "merged"}


def test_a_retired_topic_comes_back_and_no_id_is_used_again(tracker, known):
    subjects = known["subjects"][5], known["subjects"][13]
    events = tracker.feed([about(subject, turn, "news") for subject in subjects for turn in range(20)]).events
    (revived,), (born,) = ([each.data for each in events if each.kind == kind] for kind in ("revived", "emerged"))
    assert (
        revived.keywords[0].split()[0] in subjects[0] and revived.topic < known["next_topic_ids"]["news"] == born.topic
    )
    assert events[0].id.endswith(f"-{known['events']['news'][-1][0] + 1}")


def test_a_starting_set_goes_on_collecting(tracker, known):
    assert set(tracker.checkpoint().roster.newcomers) == {"starting", "empty", "\u00e5", "a\u030a"}
    update = tracker.feed([about(subject, turn, "starting") for turn in range(10) for subject in known["subjects"][:3]])
    assert sum(bool(event.data.initial) for event in update.events) >= 3
    assert len({each.id for each in update.assignments if each.topic and "-" not in each.id}) >= 27


def test_a_credential_is_gone_from_all_that_is_stored(tracker, known):
    assert PASSWORD in str(known["topics"])
    stored = b"".join(column.tobytes() for column in tracker.streams["news"].columns().values())
    assert b"Quillon" in stored and PASSWORD.encode() not in stored
    assert "Quillon" in str(tracker.topics()) and PASSWORD not in str(tracker.topics())


def test_a_name_is_composed_unless_that_is_taken(tracker):
    assert list(tracker.streams) == ["news", CAFE, "starting", "\u00e5", "a\u030a", "empty"]
    assert tracker.topics(OLD_CAFE) == tracker.topics(CAFE) != []
    tracker.drop_stream("a\u030a")
    tracker.drop_stream(OLD_CAFE)
    assert list(tracker.streams) == ["news", "starting", "\u00e5", "empty"]


def test_it_is_saved_again_as_format_2(tracker, tmp_path):
    tracker.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes()[8] == 2 and Tracker.load(tmp_path / "model").digest() == tracker.digest()
