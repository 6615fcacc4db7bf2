"""A standing name is no story."""

import numpy as np
import pytest

from tests.feeds import Feed, subject
from tracker.config.model import ModelConfig
from tracker.topics.model.profile import PROFILE
from tracker.topics.model.vocabulary import WORDS, bond_between, count_word
from tracker.topics.rules.doubt import name_alone
from tracker.topics.rules.evidence import TEXT_EVIDENCE
from tracker.topics.rules.tuning import Fitted, Tuning, shipped
from tracker.topics.rules.weighing import word_clumping


def doubt(gap=500, **overlap):
    """For a word of one text in 500, and a topic whose texts come at this gap."""
    evidence, profile = np.zeros(1, TEXT_EVIDENCE)[0], np.zeros(1, PROFILE)[0]
    for name, value in ({"phrase_named": 1, "phrase_rarity": np.log(500)} | overlap).items():
        evidence.overlap[name] = value
    profile.arrived, profile.arrivals[:5] = 5, 9000 - gap * np.arange(1, 6)
    return name_alone(evidence, profile, 9000, shipped().rules(ModelConfig()).tuning[0])


def test_only_a_standing_name_at_its_usual_pace_is_doubted():
    assert doubt() == Tuning().lone_name
    assert doubt(gap=10) < 0.01
    assert doubt(rest=0.6) == doubt(phrase_named=0) == doubt(phrase_clumping=2) == 0


def test_an_events_name_clumps_and_a_standing_one_does_not():
    random, (standing, event) = np.random.default_rng(0), WORDS.blank(2)
    for word, first in ((standing, 1), (event, 29_000)):
        for position in np.sort(random.choice(np.arange(first, 30_000), 100, replace=False)):
            count_word(word, 1.0, position, 0.0)
    assert word_clumping(standing, 30_000.0) == pytest.approx(0, abs=0.3)
    assert word_clumping(event, 30_000.0) > 2


def test_the_words_of_a_name_are_bound():
    feed = Feed()
    feed.send(*(f"{feed.about(subject(0))} Hong Kong {feed.about(subject(1))}" for _ in range(20)))
    vocabulary = feed.tracker.streams["default"].engine.model.vocabulary
    written = [bytes(each.letters[: each.length]).decode() for each in vocabulary.spellings[: vocabulary.size]]
    hong, kong, other = (vocabulary.words[written.index(each)] for each in ("Hong", "Kong", subject(0)[0]))
    assert (bond_between(hong, kong), bond_between(other, kong)) == (1, 0)


def test_a_text_that_no_longer_fits_leaves_its_topic_at_its_last_look():
    feed = Feed(fitted=Fitted(Tuning(sure=9, second_chance=9, stay=9), shipped().networks), window=50, starting_set=5)
    feed.run(300, [subject(0)])
    ids = [each.id for each in feed.assignments if each.status == "matched"]
    left = [each for each in ids if feed.last(each).status == "emerging"]
    assert left
    assert sum(topic.lifetime.texts for topic in feed.tracker.topics()) == sum(
        bool(feed.last(t.id).topic) for t in feed.texts
    )
