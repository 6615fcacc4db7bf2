import random

import pytest

from tests.feeds import BACKGROUND, NEW, STANDING, Feed, started
from tests.topics.test_curation import reopened, stored
from tracker import Text, Tracker, UserError
from tracker.text.search import Search
from tracker.topics.reporting.tallies import COUNT, FIRST, KEY
from tracker.topics.watches.searches import Searches
from tracker.topics.watches.surges import Pace

RARE = BACKGROUND[0] + "x"


def test_a_watch_counts_its_texts_and_tells_once_of_a_surge_though_they_share_no_topic():
    feed = started(per_day=200)
    (added,) = feed.tracker.watch("provider", f"{RARE} -spam").events
    assert (added.type, added.data.watch, added.is_about_topic) == ("tracker.watch.added", "provider", False)
    feed.mix_in([f"{feed.about(BACKGROUND)} {RARE}" for _ in range(4)] + [f"{RARE} spam"], every=500)
    assert not feed.of_kind("watch.surged")
    ids = feed.mix_in([f"{feed.about(BACKGROUND)} {RARE.upper()}" for _ in range(9)])
    (surge,) = feed.of_kind("watch.surged")
    assert surge.is_alarm and surge.data.rate.observed > 10 * surge.data.rate.expected
    assert {example.id for example in surge.data.examples} <= set(ids)
    (watch,) = feed.tracker.watches()
    assert (watch.texts, watch.last_position, watch.last_time) == (13, int(ids[-1]), feed.time)
    assert feed.tracker.streams["default"].watches.tallies()[FIRST, -9:].tolist() == list(map(int, ids))


def test_a_watch_that_is_set_shortly_before_a_burst_tells_of_it():
    pace = Pace(since=1000)
    assert any(pace.note(position, None, 1.0) for position in range(1040, 1100, 2))


def test_a_watch_for_a_common_word_stays_quiet_and_bounded():
    feed = Feed(per_day=500)
    feed.tracker.watch("common", " OR ".join(STANDING[0] + STANDING[1]))
    feed.run(9000)
    tallies, (watch,) = feed.tracker.streams["default"].watches.tallies(), feed.tracker.watches()
    assert not feed.of_kind("watch.surged")
    assert tallies[COUNT].sum() == watch.texts > 2500 > tallies.shape[1] and not tallies[KEY].any()


def test_a_watch_by_examples_finds_texts_like_them():
    feed = started()
    feed.tracker.watch("like", examples=[feed.about(NEW) for _ in range(3)], every_hit=True)
    ids = feed.mix_in([feed.about(NEW) for _ in range(20)], every=20)
    assert [event.data.examples[0].id for event in feed.of_kind("watch.hit")] == ids


@pytest.mark.property
def test_searches_in_one_pass_find_what_each_finds_alone():
    draw, words = random.Random(0), ["a", "card", "cards", "Carte", "lost", "e-mail", "café", "cafe", "地震", "震"]
    forms = ["{}", "{}*", "{} {}", "{} OR {}*", '"{} {}"', '"{} {}"*', "{} -{}", "car* {} OR {}"]
    queries = [draw.choice(forms).format(*draw.sample(words, 2)) for _ in range(40)]
    texts, searches = [" ".join(draw.choices(words, k=draw.randrange(4))) for _ in range(1100)], [*map(Search, queries)]
    expected = [(row, n) for row, text in enumerate(texts) for n, each in enumerate(searches) if each.matches(text)]
    assert sorted(Searches(queries).hits(texts)) == expected != []


def test_watches_by_examples_leave_each_other_alone():
    feed = started()
    examples = {"new": feed.about(NEW), "old": feed.about(STANDING[0]), "both": f"{NEW[0]} {STANDING[0][0]}"}
    texts = [*(feed.about(words) for words in [NEW, *STANDING] * 30), ""]

    def hits(*names):
        tracker = Tracker({"watches": {name: {"examples": [examples[name]], "every_hit": True} for name in names}})
        events = tracker.feed(texts).events + tracker.feed("").events
        return {(event.data.watch, event.data.position) for event in events if event.kind == "watch.hit"}

    alone = list(map(hits, examples))
    assert all(alone) and hits(*examples) == set().union(*alone)


def test_batching_changes_neither_events_nor_state():
    feed = started(per_day=200)
    feed.mix_in([feed.about(NEW) for _ in range(30)], every=3)
    texts = [Text(each.text, each.id, each.timestamp, stream) for each in feed.texts for stream in ("eu", "us")]
    watches = {"word": NEW[0], "like": {"examples": [feed.about(NEW)], "every_hit": True, "stream": "eu"}}
    whole, parts = Tracker({"watches": watches}), Tracker({"watches": watches})
    events = whole.feed(texts).events
    assert [event for start in range(0, len(texts), 7) for event in parts.feed(texts[start:][:7]).events] == events
    assert stored(whole) == stored(parts)
    assert {(event.data.stream, event.data.watch) for event in events if not event.is_about_topic} == {
        ("eu", "word"),
        ("us", "word"),
        ("eu", "like"),
    }


def test_the_settings_own_their_watches_and_leave_the_others_alone(tmp_path):
    tracker = Tracker({"watches.flood": "flood", "watches.fire": "fire"})
    tracker.watch("storm", "storm")
    tracker.feed(["flood and fire", "storm and flood"])
    with pytest.raises(UserError, match="comes from the settings"):
        reopened(tracker).unwatch("flood")
    tracker.save(tmp_path / "model")
    later = Tracker.load(tmp_path / "model", Tracker({"watches.flood": {"search": "flood", "every_hit": True}}).config)
    assert [(each.name, each.texts, each.every_hit) for each in later.watches()] == [
        ("flood", 2, True),
        ("storm", 1, False),
    ]
    assert later.watch("storm", "storm").events == []
    assert [event.kind for event in later.unwatch("storm").events] == ["watch.removed"]


def test_a_hit_is_masked_like_any_example():
    tracker = Tracker({"watches.refund": {"search": "refund", "every_hit": True}})
    (hit,) = tracker.feed("Refund to ann@example.com please").events
    assert "Refund" in hit.data.headline and "ann@" not in hit.data.headline


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (" ", {"search": "flood"}, "needs a name"),
        ("w", {}, "either a search or examples"),
        ("w", {"search": "-flood"}, "needs a word"),
        ("w", {"examples": ["the and of"]}, "no usable word"),
        ("w", {"examples": ["flood"] * 21}, "20 examples"),
    ],
)
def test_a_bad_watch_is_refused(name, options, message):
    tracker = Tracker()
    with pytest.raises(UserError, match=message):
        tracker.watch(name, **options)
    assert not tracker.streams
