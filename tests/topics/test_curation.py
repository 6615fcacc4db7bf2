import random
from collections import Counter

import msgspec
import numpy as np
import pytest

from tests.feeds import NEW, OTHER, STANDING, Feed, started, subject
from tracker import Text, Tracker, UserError
from tracker.commands import Erase
from tracker.errors import UnknownError
from tracker.storage.checkpoint import Checkpoint


def reopened(tracker):
    return Tracker.from_checkpoint(Checkpoint.from_bytes(tracker.checkpoint().to_bytes()), tracker.config)


def stored(tracker):
    """All the bytes of its saved state, unpacked."""
    streams = Checkpoint.from_bytes(tracker.checkpoint().to_bytes()).streams.values()
    return b"".join(column.tobytes() for columns in streams for column in columns.values())


def topic_of(feed, words):
    ids = feed.mix_in([feed.about(words) for _ in range(20)], every=4)
    feed.run(60)
    return Counter(feed.last(each).topic for each in ids).most_common(1)[0][0]


def listed(feed, topic):
    return next(each for each in feed.tracker.topics() if each.id == topic)


def test_a_name_is_the_label_of_the_topic_and_of_its_later_events_until_it_is_taken_back():
    feed = started()
    topic = topic_of(feed, STANDING[0])
    label = listed(feed, topic).label
    (event,) = feed.tracker.rename(np.int64(topic), " Login\x1b[2J\noutage ").events
    assert (event.type, event.data.topic, event.data.label) == ("tracker.topic.renamed", topic, "Login [2J outage")
    assert feed.tracker.rename(topic, "Login [2J outage").events == []
    feed.tracker = reopened(feed.tracker)
    assert listed(feed, topic).label == listed(feed, topic).name == "Login [2J outage"
    assert feed.tracker.mute(topic).events[0].data.label == "Login [2J outage"
    assert feed.tracker.rename(topic, "").events[0].data.name is None
    assert listed(feed, topic).label == label


def test_a_muted_topic_raises_no_alarm():
    def alarms(*commands):
        feed = started(per_day=300)
        topic = topic_of(feed, NEW)
        feed.run(3000)
        for command in commands:
            getattr(feed.tracker, command)(topic)
        feed.tracker, feed.events = reopened(feed.tracker), []
        feed.mix_in([feed.about(NEW) for _ in range(60)], every=2)
        return [event.kind for event in feed.events if event.is_alarm and event.data.topic == topic]

    assert alarms("mute") == []
    assert alarms("mute", "unmute") == alarms() != []


def test_merged_subjects_stay_in_one_topic_until_the_merge_is_undone():
    feed = started()
    big, small = topic_of(feed, STANDING[0]), topic_of(feed, NEW)
    feed.tracker.rename(small, "Refunds")
    (event,) = (each for each in feed.tracker.merge(small, big).events if each.kind == "merged")
    assert (event.data.topic, event.data.into) == (small, big)
    assert feed.tracker.merge(small, big).events == []
    with pytest.raises(UserError, match=f"merged into topic {big}"):
        feed.tracker.mute(small)
    for _ in range(3):
        feed.run(700)
        assert topic_of(feed, NEW) == topic_of(feed, STANDING[0]) == big

    update = feed.tracker.unmerge(small)
    born, undone = update.events[0].data, update.events[-1].data
    assert (update.events[0].kind, update.events[-1].kind) == ("emerged", "unmerged")
    assert (undone.topic, undone.parent, undone.earlier_topic, undone.label) == (born.topic, big, small, "Refunds")
    assert {each.topic for each in update.assignments} == {born.topic} != {small}
    assert feed.tracker.unmerge(small).events == []
    feed.tracker = reopened(feed.tracker)
    assert (topic_of(feed, NEW), topic_of(feed, STANDING[0])) == (born.topic, big)


def test_a_merge_can_be_undone_when_no_text_of_the_topic_is_remembered():
    feed = started()
    big, small = topic_of(feed, STANDING[0]), topic_of(feed, NEW)
    feed.tracker.merge(small, big)
    feed.run(feed.tracker.streams["default"].engine.rules.settings[0].memory_texts + 100)
    born = feed.tracker.unmerge(small).events[-1].data
    assert set(born.keywords[0].split()) <= set(NEW)
    assert (topic_of(feed, NEW), topic_of(feed, STANDING[0])) == (born.topic, big)


def test_the_engine_merges_no_named_topic_away():
    def merges(names):
        feed = started()
        feed.run(200, [NEW, OTHER, *STANDING])
        topics = [event.data.topic for event in feed.of_kind("emerged")]
        for topic, name in zip(topics, names, strict=False):
            feed.tracker.rename(topic, name)
        feed.run(3000, [NEW + OTHER, *STANDING[:2]])
        return [event for event in feed.of_kind("merged") if event.data.topic in topics]

    assert merges([])
    assert not merges(["one", "other"])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tracker: tracker.mute(9999), UnknownError, "has no topic 9999"),
        (lambda tracker: tracker.mute(1, "asia"), UnknownError, "asia"),
        (lambda tracker: tracker.mute("first"), UserError, "Expected `int`"),
        (lambda tracker: tracker.merge(1, 1), UserError, "into itself"),
        (lambda tracker: tracker.merge(1, 10**30), UnknownError, "has no topic"),
        (lambda tracker: tracker.unmerge(1), UnknownError, "was not merged"),
        (lambda tracker: tracker.rename(1, "x" * 201), UserError, "length"),
        (lambda tracker: tracker.erase(), UserError, "Name the ids"),
        (lambda tracker: tracker.erase(authors=[""]), UserError, "length"),
    ],
)
def test_a_bad_command_is_refused_and_changes_nothing(call, error, message):
    tracker = started().tracker
    before = stored(tracker)
    with pytest.raises(error, match=message):
        call(tracker)
    assert stored(tracker) == before


@pytest.mark.parametrize("since", [0, 8000], ids=["in the window", "long ago"])
@pytest.mark.parametrize("by", ["ids", "authors"])
def test_erased_texts_leave_no_example_keyword_or_word(by, since):
    feed = started()
    feed.tracker.watch("private", NEW[0], every_hit=True)
    ids = []
    for number in range(5):
        feed.run(3)
        text = " ".join([*NEW, STANDING[0][0], subject(30)[number]])
        ids += feed.send(text, id=f"private-{number}", author=f"writer {number % 3}")
    assert feed.of_kind("emerged", NEW)
    feed.run(since)
    assert all(word.encode() in stored(feed.tracker) for word in (NEW[0], "private-4"))
    feed.tracker = reopened(feed.tracker)

    for part in (ids[:2], ids[2:]) if by == "ids" else (["writer 0"], ["writer 1", "writer 2"]):
        (event,) = feed.tracker.erase(**{by: part}).events
    assert (event.type, event.data.support) == ("tracker.texts.erased", 3)
    feed.tracker.unwatch("private")
    left = stored(feed.tracker)
    assert [word for word in (*NEW, *subject(30)[:5], "private-") if word.encode() in left] == []
    assert STANDING[0][0].encode() in left
    assert topic_of(feed, STANDING[0]) is not None


def test_the_archive_supplies_the_words_of_texts_that_the_model_has_forgotten():
    feed = started()
    ids = [feed.mix_in([f"{feed.about(STANDING[0], own=3)} {NEW[0]}"], every=50)[0] for _ in range(2)]
    feed.run(8000)
    feed.tracker.apply(Erase(ids), [text for text in feed.texts if text.id in ids])
    assert NEW[0].encode() not in stored(feed.tracker)


def test_erasing_reaches_all_streams_and_the_starting_set():
    tracker = Tracker()
    for stream in ("eu", "us"):
        tracker.feed(
            [Text("Zanzibar invoice", "a", stream=stream, author="ann"), Text("river flood", "b", stream=stream)]
        )
    assert [event.data.stream for event in tracker.erase(authors="ann").events] == ["eu", "us"]
    assert b"anzibar" not in stored(tracker)
    assert {each.id for each in reopened(tracker).finish().assignments} <= {"b"}
    assert [event.data.support for event in tracker.erase(ids=["a"]).events] == [0]


@pytest.mark.property
@pytest.mark.parametrize("seed", range(2))
def test_after_any_commands_a_restored_model_goes_on_as_the_one_that_was_saved(seed):
    feed, chance = Feed(seed, per_day=200, window=200, starting_set=150, max_topics=8), random.Random(seed)
    feed.tracker.watch("like", examples=[feed.about(NEW)])
    subjects, merged = [*STANDING, NEW, OTHER, subject(12), subject(13)], [1]
    for _ in range(12):
        twin, before = reopened(feed.tracker), (len(feed.texts), len(feed.events), len(feed.assignments))
        for author in ("ann", "bob", None):
            feed.send(*(feed.about(chance.choice(subjects[: chance.randint(2, 10)])) for _ in range(30)), author=author)
        update = twin.feed(feed.texts[before[0] :])
        assert (update.events, update.assignments) == (feed.events[before[1] :], feed.assignments[before[2] :])
        assert stored(twin) == stored(feed.tracker)

        topics = [topic.id for topic in feed.tracker.topics()] or [1]
        name, arguments = chance.choice(
            [
                ("merge", {"topic": chance.choice(topics), "into": chance.choice(topics)}),
                ("unmerge", {"topic": merged[-1]}),
                ("mute", {"topic": chance.choice(topics)}),
                ("erase", {"ids": [text.id for text in chance.sample(feed.texts, 20)]}),
                ("erase", {"authors": ["ann"]}),
            ]
        )
        try:
            update = getattr(feed.tracker, name)(**arguments)
        except UserError:
            continue
        merged += [event.data.topic for event in update.events if event.kind == "merged"]
        feed.events += update.events
    assert len({event.id for event in feed.events}) == len(feed.events)
    assert all(np.isfinite(each.distance) for each in feed.assignments)
    assert b"null" not in msgspec.json.encode([each.weights for each in feed.assignments])
