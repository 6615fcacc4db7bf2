"""Each test runs on SQLite and on a PostgreSQL server."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.archive.support import bytes_of, day, delivery, event, ids, numbered
from tests.text.test_search import CASES
from tracker.archive import breakdown, listing
from tracker.archive.messages import (
    BreakdownQuery,
    DigestQuery,
    Erasure,
    Filter,
    PastEventsQuery,
    TextsQuery,
    TimelineQuery,
    TrendsQuery,
)
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.errors import UnknownError, UserError
from tracker.records import Standout, Text
from tracker.text.search import Search


def test_a_text_has_its_last_topic_with_merges_followed(archive):
    born = [event("emerged", topic) for topic in (1, 2, 3, 4)]
    archive.store(delivery(numbered(1, 2, None, 3, None, 4), born))
    later = [event("merged", 1, into=2), event("merged", 2, into=3), event("grouped", 3, theme=9, theme_label="wide")]
    archive.store(delivery(events=later, moves=[("3", 1), ("6", None), ("unknown", 4)]))

    listed = [(each.topic, each.assigned, each.theme) for each in archive.all_texts(Filter())]
    assert listed == [(3, 1, 9), (3, 2, 9), (3, 1, 9), (3, 3, 9), (None, None, None), (None, None, None)]
    assert ids(archive, topic=1) == ids(archive, topic=3) == ids(archive, theme=9) == ["1", "2", "3", "4"]
    assert ids(archive, topic=2, own=True) == ["1", "2", "3"]
    assert ids(archive, topic="none") == ["5", "6"]
    assert ids(archive, topic=4) == []
    assert [(each.id, each.texts, each.theme_label) for each in archive.all_topics(TrendsQuery())] == [(3, 4, "wide")]
    for unknown in ({"topic": 5}, {"theme": 1}, {"alarm": "5-1"}, {"stream": "eu"}):
        with pytest.raises(UnknownError):
            ids(archive, **unknown)


def test_overlapping_deliveries_leave_each_text_and_event_once(archive):
    texts, born = numbered(*[None] * 5, 1), event("emerged", 1)
    namesake = Text("another text", "2", day(9)), None
    archive.store(delivery(texts[:4], [born], positions={"default": 4}))
    archive.store(delivery([(texts[2][0], 1), *texts[3:], namesake], [born], positions={"default": 7}))
    archive.store(delivery(moves=[("2", 1)]))
    listed = [(each.id, each.position, each.topic) for each in archive.all_texts(Filter())]
    assert listed == [
        ("1", 1, None),
        ("2", 2, None),
        ("3", 3, 1),
        ("4", 4, None),
        ("5", 5, None),
        ("6", 6, 1),
        ("2", 7, 1),
    ]
    assert list(archive.all_events(PastEventsQuery())) == [born]

    archive.store(delivery(numbered(None, first=8), positions={"default": 1}))  # the model has started anew
    assert [each.position for each in archive.all_texts(Filter())] == [None] * 7 + [1]


def test_texts_that_share_an_id_keep_their_own_topics(archive):
    archive.store(delivery([(Text(f"text {topic}", "same"), topic) for topic in (1, 2, 3)]))
    assert [each.topic for each in archive.all_texts(Filter())] == [1, 2, 3]


def test_of_two_writers_at_the_same_marks_one_wins(archive, location):
    with Archive(location, TextConfig()) as other, ThreadPoolExecutor() as threads:
        attempts = [
            threads.submit(each.store, delivery(numbered(None, first=n), marks={"offset": 1}), {})
            for n, each in enumerate((archive, other))
        ]
        assert sorted(attempt.result() for attempt in attempts) == [False, True]
    assert (len(ids(archive)), archive.marks()) == (1, {"offset": 1})
    assert archive.store(delivery(marks={"offset": 2}), {"offset": 1})


def test_the_index_finds_what_a_plain_scan_finds(archive):
    texts = [text for _, *pair in CASES for text in pair] + ["nul\0byte", "x" * 3000, "o'brien\\ & <b>", ""]
    texts.append(" ".join(f"w{n}x" for n in range(20_000)))
    archive.store(delivery([(Text(text, str(n) + "é" * 1990 * (not n)), None) for n, text in enumerate(texts)]))
    for query in [query for query, *_ in CASES] + ["byte", "x" * 400 + "*", "o'brien\\ &", "w19999x", "NEAR(a b) ^c"]:
        found = [each.text for each in archive.all_texts(Filter(search=query))]
        assert found == [text.replace("\0", "\ufffd") for text in texts if Search(query).matches(text)], query


@pytest.mark.property
def test_filters_and_pages_agree_with_a_plain_list(archive, monkeypatch):
    monkeypatch.setattr(listing, "MOST_COUNTED", 500)
    rng, placed = random.Random(0), []
    for n in range(3000):
        at = None if n % 50 == 0 else day(n / 100 - rng.choice([0, 0, 0, 8 * rng.random()]))
        fields = {"version": rng.choice("ab"), "os": rng.choice("xyz")}
        text = Text(" ".join(rng.sample(["red", "green", "blue"], 2)), str(n), at, rng.choice("eeeu"), fields=fields)
        placed.append((text, rng.choice([None, 1, 2, 3])))
    archive.store(delivery(events=[event("emerged", topic, stream=name) for topic in (1, 2, 3) for name in "eu"]))
    for start in range(0, 3000, 700):
        archive.store(delivery(placed[start : start + 700]))

    for _ in range(25):
        stream, since, topic = rng.choice("eu"), day(rng.uniform(-5, 25)), rng.choice([1, 2, "none"])
        filters = [
            ({"topic": topic}, lambda text, own, topic=topic: (own or "none") == topic),
            ({"since": since}, lambda text, _, since=since: text.timestamp and text.timestamp >= since),
            ({"until": "2024-05-27"}, lambda text, _: text.timestamp and text.timestamp < day(26)),
            ({"search": "red -blue"}, lambda text, _: "blue" not in text.text),
            (
                {"where": ["version=a", "OS=x", "os=y"]},
                lambda text, _: text.fields["version"] == "a" and text.fields["os"] != "z",
            ),
        ]
        chosen, order = rng.sample(filters, rng.randrange(4)), rng.choice(["oldest", "newest"])
        query = TextsQuery(
            stream=stream, order=order, limit=400, **{k: v for given, _ in chosen for k, v in given.items()}
        )
        expected = [text.id for text, own in placed if text.stream == stream and all(f(text, own) for _, f in chosen)]
        pages = [archive.texts(query)]
        while pages[-1].cursor:
            query.cursor = pages[-1].cursor
            pages.append(archive.texts(query))
        assert [text.id for page in pages for text in page.texts] == expected[:: 1 if order == "oldest" else -1]
        assert {(page.total, page.total_is_exact) for page in pages} == {
            (min(len(expected), 500), len(expected) <= 500)
        }

    for bad in ({}, {"where": ["size=1"]}, {"where": ["os"]}, {"since": "May"}, {"since": day(1), "until": day(1)}):
        with pytest.raises(UserError):
            ids(archive, **bad, stream="e" if bad else None)


def test_a_timeline_counts_what_passes_by_time_or_by_position(archive):
    words = ["jam", "ink", "jam", "jam", "ink", "jam", "jam"]
    archive.store(delivery([(Text(word, str(n), day(n)), 1) for n, word in enumerate(words)]))
    by_time = TimelineQuery(search="jam", since=day(0), until=day(6), buckets=3)
    assert archive.timeline(by_time).counts == [1, 2, 1]
    by_position = TimelineQuery(search="jam", after_position=1, last_position=13, buckets=4)
    assert archive.timeline(by_position).counts == [2, 2, 0, 0]
    with pytest.raises(UserError, match="two ends"):
        archive.timeline(TimelineQuery(since=day(0)))


def test_a_breakdown_sets_a_topic_against_the_stream(archive, monkeypatch):
    versions = [("115.10", 1)] * 39 + [("115.9", 1)] * 10 + [(None, 1)] + [("115.10", 2)] * 81 + [("115.9", 2)] * 869
    random.Random(0).shuffle(versions)
    placed = [(Text("a", str(n), fields={"version": v} if v else {}), topic) for n, (v, topic) in enumerate(versions)]
    archive.store(delivery(placed, [event("emerged", 1)]))
    found = archive.breakdown(BreakdownQuery(topic=1, top=2))
    (field,) = found.fields
    assert (found.texts, found.stream_texts, field.other_texts) == (50, 1000, 1)
    shares = [(each.value, each.share, each.stream_share, each.stands_out) for each in field.values]
    assert shares == [("115.10", 0.78, 0.12, True), ("115.9", 0.2, 0.879, False)]

    monkeypatch.setattr(breakdown, "MOST_COUNTED", 600)
    monkeypatch.setattr(breakdown, "SAMPLE", 500)
    sampled = archive.breakdown(BreakdownQuery(topic=1))
    assert (sampled.stream_texts, sampled.fields[0].values[0].stream_share) == (1000, pytest.approx(0.12, abs=0.03))


@pytest.mark.parametrize("has_times", [True, False])
def test_the_digest_tells_what_is_new_growing_and_fading(archive, has_times):
    weeks = [[1] * 20 + [2] * 5 + [3] * 30 + [None] * 45] * 4 + [[1] * 22 + [2] * 30 + [3] * 4 + [4] * 14 + [5] * 30]
    topics = [topic for week in weeks for topic in week]
    placed = [(Text("a", str(n), day(n * 0.0701) if has_times else None), topic) for n, topic in enumerate(topics)]
    late = {"position": 460, "time": placed[459][0].timestamp, "severity": "high"}
    alarm = event("emerged", 4, **late)
    born = [event("emerged", topic, 1, placed[0][0].timestamp, initial=True) for topic in (1, 2, 3)]
    archive.store(delivery(placed, [*born, alarm, event("emerged", 5, **late | {"severity": "low"}, muted=True)]))

    digest = archive.digest(DigestQuery())
    told = [
        [(each.id, each.texts, each.texts_before) for each in part]
        for part in (digest.new, digest.growing, digest.fading)
    ]
    assert told == [[(4, 14, 0)], [(2, 30, 5)], [(3, 4, 30)]]
    assert digest.alarms == [alarm]
    assert [each.id for each in archive.all_topics(TrendsQuery(trend="steady"))] == [1]
    if has_times:
        assert list(archive.all_events(PastEventsQuery(since="7d", alarms=True))) == [alarm]
        assert len(list(archive.all_events(PastEventsQuery(until="2024-05-02", type=["emerged"], limit=1)))) == 3


def test_the_digest_leaves_out_the_earlier_alarms_of_a_muted_topic(archive):
    alarms = [event("emerged", topic, 2, day(2), severity="high") for topic in (1, 2)]
    archive.store(delivery(numbered(1, 2), [*alarms, event("muted", 1, 2, day(2), muted=True)]))
    assert archive.digest(DigestQuery()).alarms == alarms[1:]


def test_an_alarms_texts_are_those_that_raised_it(archive):
    placed = numbered(1, 1, 2, 1, 1, 2, 1, 1)
    birth, surge = (
        event("emerged", 1, 2, quoted=[placed[0][0]]),
        event("surged", 1, 7, quoted=[placed[6][0], placed[3][0]]),
    )
    archive.store(delivery(placed, [birth, surge]))
    assert (ids(archive, alarm=birth.id), ids(archive, alarm=surge.id)) == (["1", "2"], ["4", "5", "7"])


def test_an_erased_text_leaves_no_trace(archive, location):
    secret = Text("Zanzibar refund please", "1", author="ann", fields={"customer": "Quixote"})
    others = [Text("refund again", "2", author="bob"), Text("Xylophone refund", "3", stream="eu", author="ann")]
    born = event(
        "emerged",
        1,
        label="Zanzibar, refund",
        quoted=[secret, others[0]],
        standout=Standout("customer", "Quixote", 3, 1, 0.1),
    )
    archive.store(delivery([(text, 1) for text in (secret, *others)], [born]))
    assert [text.id for text in archive.texts_of(None, authors=["ann"])] == ["1", "3"]

    archive.store(delivery(erasure=Erasure(None, authors=["ann"])))
    assert (ids(archive), ids(archive, search="refund"), ids(archive, stream="eu")) == (["2"], ["2"], [])
    (told,) = archive.all_events(PastEventsQuery())
    assert (told.data.label, told.data.headline, len(told.data.examples)) == ("refund", "refund again", 1)
    assert [each.keywords for each in archive.all_topics(TrendsQuery())] == [["refund"]]
    if isinstance(location, Path):
        assert not any(word in bytes_of(location.parent).lower() for word in (b"anzibar", b"ylophone", b"quixote"))


def test_examples_whose_authors_nobody_can_tell_go_with_an_author(archive):
    kept, pruned = Text("Still here", "kept", day(2), author="bob"), Text("Long gone", "pruned", day(1))
    before, after = (event("emerged", topic, quoted=[pruned, kept]) for topic in (1, 2))

    def quoted():
        return [[each.id for each in told.data.examples] for told in archive.all_events(PastEventsQuery())]

    archive.store(delivery([(kept, 1)], [before]))
    archive.store(delivery(events=[after], doubted={after.id}))
    assert quoted() == [["pruned", "kept"], ["kept"]]
    archive.store(delivery(erasure=Erasure(None, authors=["ann"], doubts=True)))
    assert quoted() == [["kept"], ["kept"]]
    assert [each.headline for each in archive.all_topics(TrendsQuery())] != ["Long gone"]


def test_an_event_is_kept_though_a_restored_model_has_used_its_id_before(archive):
    first = event("changed", 1, time=day(1))
    archive.store(delivery(numbered(1, 2), [first]))
    archive.store(delivery(events=[replace(event("merged", 1, time=day(2), into=2), id=first.id)]))
    assert ids(archive, topic=2) == ["1", "2"]


def test_stricter_settings_reach_what_is_stored(location):
    text = Text("Zanzibar mail to ann@example.org", "1", fields={"os": "x"})
    with Archive(location, TextConfig(examples="plain")) as archive:
        archive.store(delivery([(text, 1)], [event("emerged", 1, quoted=[text])]))
        assert ids(archive, search="ann") == ["1"]
    with Archive(location, TextConfig()) as archive:
        archive.store(delivery([(Text(text.text, "2"), 1)]))
        assert {each.text for each in archive.all_texts(Filter())} == {"Zanzibar mail to ***@***"}
        assert ids(archive, search="ann") == []
    with Archive(location, TextConfig(examples="ids")) as archive:
        archive.store(delivery([(Text(text.text, "3"), 1)]))
        assert [each.text for each in archive.all_texts(Filter())] == [None] * 3
        assert ids(archive, where=["os=x"]) == ["1"]
        assert [each.headline for each in archive.all_topics(TrendsQuery(search="topic1"))] == [None]
        with pytest.raises(UserError, match="holds no text"):
            ids(archive, search="mail")
    if isinstance(location, Path):
        assert b"anzibar" not in bytes_of(location.parent)
        assert location.stat().st_mode & 0o077 == 0


def test_the_oldest_go_beyond_the_age_and_the_size(archive, monkeypatch):
    now = time.time()
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: now - 1000)
        archive.store(delivery(numbered(1, 1), [event("emerged", 1, 1), event("retired", 1, 2)], marks={"at": 2}))
    archive.store(delivery(numbered(*[2] * 100, first=3), [event("emerged", 2, 100)]))
    assert not archive.prune(2000, 10**6)
    while archive.prune(500, 10**6):
        pass
    assert ids(archive)[0] == "3"
    while archive.prune(500, 7000):
        pass
    archive.tidy()
    assert 20 < len(ids(archive)) < 60
    assert ids(archive, search="text") == ids(archive, since="2024-05-01") == ids(archive, topic=2)
    assert (ids(archive)[-1], archive.marks()) == ("102", {"at": 2})
    assert [each.data.topic for each in archive.all_events(PastEventsQuery())] == [2]
    with pytest.raises(UnknownError):
        ids(archive, topic=1)
