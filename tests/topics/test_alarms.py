from datetime import timedelta
from random import Random

import pytest

from tests.feeds import BACKGROUND, NEW, OTHER, STANDING, Feed, first_words, started, subject
from tracker.evaluation.tickets import script, tickets


def alarms(feed):
    return [event for event in feed.events if event.is_alarm]


def topic_of(feed, text_id):
    topic, merges = feed.last(text_id).topic, {each.data.topic: each.data.into for each in feed.of_kind("merged")}
    while topic in merges:
        topic = merges[topic]
    return topic


@pytest.mark.parametrize("home", ["no topic", "several", "a big one"])
def test_a_burst_is_told_once_and_becomes_a_topic_wherever_it_lies(home):
    feed = started(per_day=100)
    feed.run(1500)
    homes = {"no topic": [BACKGROUND], "several": STANDING, "a big one": STANDING[:1]}[home]
    ids = feed.mix_in(
        f"{feed.about(homes[i % len(homes)], 2, 3)} Zorblax {feed.about(NEW[:3], 2, 0)}" for i in range(14)
    )
    (alarm,) = alarms(feed)
    assert "Zorblax" in first_words(alarm)
    assert {example.id for example in alarm.data.examples} <= set(ids)
    assert alarm.data.headline == alarm.data.examples[0].text
    assert all(example.time for example in alarm.data.examples)
    assert sum(topic_of(feed, each) == alarm.data.topic for each in ids) >= 11
    assert next(topic for topic in feed.tracker.topics() if topic.id == alarm.data.topic).lifetime.texts <= 18


def test_a_big_incident_is_told_again_as_high_and_a_small_one_is_not():
    feed = started(per_day=200)
    feed.mix_in(feed.about(OTHER) for _ in range(10))
    feed.run(600)
    feed.mix_in((feed.about(NEW) for _ in range(200)), every=2)
    assert [(first_words(each)[0] in NEW, each.data.severity) for each in alarms(feed)] == [
        (False, "medium"),
        (True, "medium"),
        (True, "high"),
    ]


@pytest.mark.parametrize("tag", ["version 7.2.0", "#SpringSale", "Zorblax"])
def test_a_word_that_rises_across_all_subjects_is_no_incident(tag):
    feed = started(per_day=150)
    feed.send(*(f"{feed.about(feed.random.choice(STANDING), 4, 1)} {tag * (i % 3 > 0)}" for i in range(400)))
    assert not alarms(feed)


def test_a_complaint_that_comes_with_a_version_is_one():
    feed = started(per_day=150)
    for _ in range(12):
        feed.send(*(f"{feed.about(feed.random.choice(STANDING), 4, 1)} version 7.2.0" for _ in range(5)))
        feed.send(f"{feed.about(NEW, 4, 1)} version 7.2.0")
    (alarm,) = alarms(feed)
    assert set(first_words(alarm)) & set(NEW)


def test_a_daily_batch_is_routine_after_its_first_few_times():
    feed = started(per_day=100)
    for _ in range(12):
        feed.run(100)
        for _ in range(12):
            feed.send(f"{' '.join(NEW[:5])} {feed.about(BACKGROUND, 1, 0)}", timestamp=feed.time)
            feed.time -= timedelta(days=1 / feed.per_day)
    assert len(alarms(feed)) <= 3
    assert all(each.data.position < 900 + 4 * 112 for each in alarms(feed))


@pytest.mark.parametrize(("authors", "told"), [(1, 0), (10, 1)])
def test_many_authors_count_for_more_than_one(authors, told):
    feed = Feed(per_day=100)
    for number in range(1000):
        is_burst = number >= 920 and number % 8 == 0
        words, author = (NEW, number // 8 % authors) if is_burst else (feed.random.choice(STANDING), 100 + number)
        feed.send(feed.about(words), author=f"user-{author}")
    assert len(alarms(feed)) == told


@pytest.mark.parametrize("per_day", [100, 10_000])
def test_a_flood_of_complaints_within_minutes_is_no_batch(per_day):
    feed = started(per_day=per_day)
    feed.per_day = 20_000
    feed.mix_in((feed.about(NEW) for _ in range(15)), every=2)
    assert first_words(alarms(feed)[0])[0] in NEW


def test_common_words_can_raise_an_alarm():
    feed, phrases = started(), ["The server is down", "Is the server down again?", "server down for me too"]
    feed.mix_in((f"{phrases[i % 3]} {feed.about(BACKGROUND, 1, 0)}" for i in range(12)), every=3)
    assert {"server", "down"} <= set(first_words(alarms(feed)[0]))


def test_a_muted_topic_gives_no_second_alarm():
    feed = started(per_day=200)
    feed.mix_in(feed.about(NEW) for _ in range(8))
    feed.tracker.mute(alarms(feed)[0].data.topic)
    feed.mix_in((feed.about(NEW) for _ in range(60)), every=2)
    assert len(alarms(feed)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_every_alarm_of_the_demo_is_about_an_incident(seed):
    stream = list(tickets(seed))
    labels, events = {each.text.id: each.label for each in stream}, Feed().tracker.feed(e.text for e in stream).events
    told = []
    for alarm in (event for event in events if event.is_alarm):
        shown = [labels[example.id] for example in alarm.data.examples]
        told.append((max(shown, key=shown.count), alarm.data.severity))
    assert {label for label, _ in told} == {name for name, each in script().subjects.items() if each.bursts}
    assert all(told.count(each) <= len(script().subjects[each[0]].bursts) for each in told)


def test_a_keyword_is_spelt_as_the_topics_own_texts_spell_it():
    feed = Feed()
    feed.send(*(f"{feed.about(feed.random.choice(STANDING))} {'important' * (i % 5 == 0)}" for i in range(900)))
    feed.mix_in(f"import {feed.about(NEW[:4], 3, 1)}" for _ in range(12))
    words = " ".join(next(each for each in feed.tracker.topics() if NEW[0] in " ".join(each.keywords)).keywords).split()
    assert "import" in words
    assert "important" not in words


def test_a_phrase_stays_whole_and_in_order():
    feed = Feed()
    feed.send(*(f"{feed.about(feed.random.choice(STANDING))} {'in South Africa' * (i % 9 == 0)}" for i in range(900)))
    feed.mix_in(f"{feed.about(NEW, 2, 1)} in the Central African Republic" for _ in range(12))
    assert "Central African Republic" in alarms(feed)[-1].data.keywords


def test_a_label_stays_while_its_subject_does():
    feed, labels = started(), set()
    for _ in range(10):
        feed.run(200)
        labels |= {(topic.id, topic.label) for topic in feed.tracker.topics()}
    assert len(labels) == len(STANDING)


def test_an_example_leaves_the_topic_that_its_text_has_left():
    feed = started()
    for number in range(20, 26):
        words, home = subject(number, 5), Random(number).choice(STANDING)
        feed.mix_in(f"{feed.about(home, 4, 1)} {feed.about(words, 4, 1)}" for _ in range(12))
    for topic in feed.tracker.topics():
        assert {topic_of(feed, example.id) for example in topic.examples} == {topic.id}
