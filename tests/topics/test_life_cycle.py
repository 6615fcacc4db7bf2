from datetime import timedelta

import pytest

from tests.feeds import NEW, OTHER, STANDING, Feed, started, subject
from tracker.evaluation.matching import learned_keywords, match_topics
from tracker.evaluation.simulation import Simulation, simulate
from tracker.topics.rules.tuning import Fitted, Tuning, shipped


def alarms(feed, words=None):
    return [event for kind in ("emerged", "surged", "revived") for event in feed.of_kind(kind, words) if event.is_alarm]


def test_the_starting_set_gives_one_topic_for_each_subject():
    feed = Feed()
    feed.run(599)
    assert not feed.events
    assert {each.status for each in feed.assignments} == {"emerging"}

    feed.run(1)
    assert all(event.data.initial and not event.is_alarm for event in feed.events)
    assert match_topics(learned_keywords(feed.events), [words[:5] for words in STANDING]).learned == len(STANDING)
    assert [each.status for each in feed.assignments[600:]] == ["adopted"] * 600


@pytest.mark.parametrize("topics", [3, 6, 9])
def test_the_user_may_set_k(topics):
    feed = Feed(starting_topics=topics)
    feed.run(600)
    assert len(feed.events) == topics


def test_a_quarter_of_a_tidy_stream_is_beyond_the_quantile_and_is_adopted_later():
    feed = Feed()
    texts = [feed.about(feed.random.choice(STANDING), 6, feed.random.randint(0, 8)) for _ in range(3000)]
    ids = set(feed.send(*texts)[2000:])
    waited = {each.id for each in feed.assignments if each.id in ids and each.status == "emerging"}
    assert 150 < len(waited) < 300
    feed.run(600)
    assert {feed.last(each).status for each in waited} == {"adopted"}


def test_a_text_on_two_subjects_has_weight_in_both():
    feed = started()
    assignment = feed.tracker.weigh(" ".join(STANDING[0][:6] + STANDING[1][:3]))
    assert list(assignment.weights) == [feed.tracker.weigh(" ".join(words)).topic for words in STANDING[:2]]
    assert assignment.weights[assignment.topic] == pytest.approx(2 / 3, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_a_new_subject_is_announced_within_a_few_texts_and_adopts_them(seed):
    feed = started(seed=seed)
    ids = feed.mix_in(feed.about(NEW) for _ in range(5))
    (birth,) = feed.of_kind("emerged")
    evidence = birth.data.evidence
    assert set(" ".join(birth.data.keywords).split()[:3]) <= set(NEW)
    assert evidence.spread <= evidence.emergence_threshold
    assert evidence.separation > evidence.separation_threshold
    assert (feed.last(ids[0]).status, feed.last(ids[0]).topic) == ("adopted", birth.data.topic)

    feed.mix_in(feed.about(NEW) for _ in range(5))
    assert [alarm.data.topic for alarm in alarms(feed)] == [birth.data.topic]


def test_ten_long_tickets_among_a_days_sixty_raise_an_alarm():
    feed = Feed(per_day=60)
    feed.send(*(feed.about(feed.random.choice(STANDING) * 3, own=14, background=120) for _ in range(800)))
    for _ in range(10):
        feed.send(*(feed.about(words * 3, own=14, background=120) for words in [*STANDING[:5], NEW]))
    assert alarms(feed, NEW) == alarms(feed) != []


def test_a_slow_incident_gathers_support_on_a_busy_feed():
    feed = started(per_day=100_000)
    feed.mix_in((feed.about(NEW, own=6) for _ in range(6)), every=900)
    assert len(feed.of_kind("emerged", NEW)) == 1


def test_a_new_event_splits_off_the_topic_whose_words_it_shares():
    feed = started()
    parent = feed.tracker.weigh(" ".join(STANDING[0])).topic
    ids = feed.mix_in(f"{feed.about(STANDING[0], 4, 1)} {feed.about(NEW[:5], 4, 1)}" for _ in range(30))
    (split,) = feed.of_kind("emerged", NEW)
    assert split.data.parent == parent
    assert split.data.position <= int(ids[9])
    assert not feed.of_kind("merged")
    assert feed.last(ids[-1]).topic == split.data.topic


def test_a_known_topic_surges_once():
    feed = started()
    feed.run(2000, [*STANDING * 8, NEW])
    before = len(feed.events)
    feed.mix_in((feed.about(NEW) for _ in range(12)), every=2)
    (surge,) = feed.events[before:]
    assert surge.kind == "surged"
    assert surge.is_alarm
    assert surge.data.rate.observed > 10 * surge.data.rate.expected
    assert int(surge.data.examples[0].id) > 2900


def test_a_new_turn_in_a_big_story_is_told():
    feed = started()
    feed.run(6000)
    turn = NEW[0]
    feed.mix_in((f"{feed.about(STANDING[0], 6, 2)} {turn}" for _ in range(4)), every=40)
    assert not alarms(feed)
    feed.mix_in((f"{feed.about(STANDING[0], 6, 2)} {turn}" for _ in range(12)), every=12)
    assert len(alarms(feed)) == len(alarms(feed, [turn])) == 1


def test_no_vague_topic_swallows_a_feed_whose_texts_share_one_name():
    feed, subjects = Feed(), [subject(number, 12) for number in range(40)]
    ids = feed.send(*(f"{feed.about(feed.random.choice(subjects), 3, 2)} in Zorblax" for _ in range(6000)))
    assert max(topic.lifetime.texts for topic in feed.tracker.topics()) < len(ids) / 10


def test_sensitivity_moves_the_alarms():
    counts = []
    for sensitivity in (0.1, 1, 4):
        feed = started(sensitivity=sensitivity)
        for number, texts in enumerate((4, 10, 40)):
            feed.mix_in(feed.about(subject(20 + number)) for _ in range(texts))
        counts.append(sum(bool(alarms(feed, subject(20 + number))) for number in range(3)))
    assert counts == [1, 2, 3]


def test_a_topic_retires_and_revives_under_its_id_with_its_words():
    feed = Feed()
    feed.run(900, [NEW, *STANDING])
    first = feed.tracker.weigh(" ".join(NEW)).topic
    feed.run(3000, [OTHER, *STANDING])
    (retirement,) = feed.of_kind("retired")
    assert retirement.data.topic == first
    assert retirement.data.lifetime.texts > 100
    assert retirement.data.examples
    assert feed.tracker.weigh(" ".join(OTHER)).topic not in (first, None)

    ids = feed.mix_in(feed.about(NEW) for _ in range(6))
    assert [event.data.topic for event in feed.of_kind("revived", NEW)] == [first]
    assert feed.last(ids[0]).topic == first


@pytest.mark.parametrize("background", [0, 4])
def test_a_topic_that_fills_the_feed_keeps_its_texts_and_comes_back(background):
    feed = Feed()
    runs = [feed.send(*(feed.about(words, 5, background) for _ in range(1500))) for words in (NEW, OTHER, NEW)]
    first, second, third = ({feed.last(each).topic for each in ids[:-50:25]} for ids in runs)
    assert len(first) == len(second) == 1
    assert first == third != second
    assert feed.of_kind("revived", NEW)[0].data.position <= 3006


def test_a_small_steady_topic_does_not_retire_and_revive_by_turns():
    feed = Feed()
    feed.run(20_000, [NEW, *STANDING[:2] * 25])
    assert len(feed.of_kind("revived")) <= 2


def test_many_equal_topics_raise_no_alarm_after_the_start():
    feed = Feed()
    feed.run(3000, [subject(number) for number in range(50)])
    assert not alarms(feed)


def test_topics_that_converge_merge():
    feed = started()
    feed.run(200, [NEW, OTHER, *STANDING])
    ids = {event.data.topic for event in feed.of_kind("emerged")}
    feed.run(3000, [NEW + OTHER, *STANDING[:2]])
    assert {(event.data.topic, event.data.into) for event in feed.of_kind("merged")} & {tuple(ids), tuple(ids)[::-1]}


def test_moved_keywords_are_told():
    feed = started()
    words = subject(12, 10)
    for turn in range(1, 11):
        weights = [11 - turn] * 5 + [2 * turn - 1] * 5
        feed.mix_in((" ".join(feed.random.choices(words, weights, k=6)) for _ in range(10 * turn)), every=4)
    change = feed.of_kind("changed", words)[-1].data
    assert " ".join(change.keywords).split()[0] in words[5:]
    assert change.earlier_keywords != change.keywords
    assert len(feed.of_kind("emerged")) == 1


def test_nights_and_weekends_neither_retire_nor_surge():
    feed = Feed(per_day=4800)
    for hour in range(9, 24 * 16):
        at_work = 9 <= hour % 24 < 17 and hour // 24 % 7 < 5
        feed.per_day = 4800 if at_work else 1200
        feed.run(feed.per_day // 24, STANDING if at_work else STANDING[:2])
    assert feed.time - feed.texts[0].timestamp > timedelta(days=15)
    assert [event for event in feed.events if not event.data.initial] == []


@pytest.mark.parametrize("words", [12, 200])
def test_a_steady_stream_is_quiet(words):
    feed = Feed()
    model = Simulation(words=words, steady=True, days=8, texts_per_day=1000, zipf=1, keyword_share=0.4)
    events = feed.tracker.feed([each.text for each in simulate(model)]).events
    assert len([event for event in events if event.kind in ("emerged", "surged") and not event.data.initial]) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_simulation_is_recovered(seed):
    stream = list(simulate(Simulation(days=20, topics=6, words=500), seed))
    events = Feed().tracker.feed([each.text for each in stream]).events
    assert match_topics(learned_keywords(events), {each.keywords for each in stream}).f1 == 1


def test_live_topics_stay_within_their_limit_and_new_ones_still_come():
    feed = started(max_topics=8, per_day=50_000)
    for number in range(20, 40):
        feed.mix_in(feed.about(subject(number)) for _ in range(20))
        assert feed.tracker.streams["default"].status().live_topics <= 8
    assert feed.of_kind("emerged", subject(39))
    assert len(feed.tracker.topics()) <= 17


def test_shifted_ids_change_nothing_else():
    feeds = started(), started()
    feeds[1].tracker.streams["default"].shift_topic_ids(100)
    for feed in feeds:
        feed.mix_in(feed.about(NEW) for _ in range(10))
    plain, shifted = (feed.tracker.streams["default"] for feed in feeds)
    assert [(each.id + 100, each.label) for each in plain.topics()] == [(t.id, t.label) for t in shifted.topics()]
    assert [entry.topic + 100 for entry in plain.history.entries] == [entry.topic for entry in shifted.history.entries]
    assert (shifted.history.topic_tallies()[0] == plain.history.topic_tallies()[0] + 100).all()


def test_a_story_and_the_one_that_split_off_it_share_a_theme_and_no_other_does():
    loose = Fitted(Tuning(theme=0.02, leave_theme=0.01), shipped().networks)
    feed = started(fitted=loose)
    feed.mix_in(f"{feed.about(STANDING[0], 4, 1)} {feed.about(NEW[:5], 4, 1)}" for _ in range(30))
    (split,), (theme,) = feed.of_kind("emerged", NEW), feed.tracker.themes()
    assert sorted(theme.topics) == [split.data.parent, split.data.topic]
    assert {event.data.topic: event.data.theme for event in feed.events if event.data.theme} == dict.fromkeys(
        theme.topics, theme.id
    )
    assert set(theme.label.replace(",", "").split()) <= set(STANDING[0] + NEW)
