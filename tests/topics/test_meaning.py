"""Meaning as evidence in the engine. The vectors are made up, but for one test with a real model."""

import numpy as np
import pytest

from tests.feeds import NEW, OTHER, STANDING, Feed, subject
from tests.sentence_models import loaded
from tracker import Text, Tracker
from tracker.sentences.vectors import MEANING_SIZE, meanings_of
from tracker.topics.model.meanings import MEANING, UNKNOWN, centre, cosine_between, same_signs


class Meant(Feed):
    """A text's vector has a part that all share, one for its subject, and noise."""

    def __init__(self, shared=1.0):
        super().__init__()
        self.noise, self.shared = np.random.default_rng(0), shared
        self.directions = self.noise.normal(size=(20, MEANING_SIZE))
        self.others(900)

    def meaning(self, sense):
        vector = self.shared * self.directions[-1] + self.directions[sense] + 0.7 * self.noise.normal(size=MEANING_SIZE)
        return meanings_of(vector[None]).tobytes()

    def others(self, texts):
        for sense in self.noise.integers(len(STANDING), size=texts):
            self.send(self.about(STANDING[sense]), meaning=self.meaning(sense))

    def tell(self, strings, sense):
        """Returns the ids."""
        ids = []
        for string in strings:
            self.others(5)
            ids += self.send(string, meaning=self.meaning(sense))
        return ids

    def topics_of(self, ids):
        merged = {event.data.topic: event.data.into for event in self.events if event.kind == "merged"}
        return [merged.get(self.last(each).topic, self.last(each).topic) for each in ids]


def test_a_meaning_keeps_the_cosines_of_centred_vectors():
    random, meanings = np.random.default_rng(0), np.zeros(41, MEANING)
    vectors = random.normal(size=(40, 6)) @ random.normal(size=(6, MEANING_SIZE)) + 3
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    mean = vectors.mean(axis=0).astype(np.float32)
    for meaning, given in zip(meanings, [*meanings_of(vectors), np.zeros(MEANING_SIZE, np.int8)], strict=True):
        centre(given, mean, meaning)
    centred = (vectors - mean) / np.linalg.norm(vectors - mean, axis=1, keepdims=True)
    cosines = [cosine_between(meanings[0], each) for each in meanings]
    np.testing.assert_allclose(cosines[:40], centred @ centred[0], atol=0.02)
    assert cosines[40] == UNKNOWN
    with np.errstate(over="ignore"):
        signs = [same_signs(meanings[0], each) for each in meanings[:40]]
    assert signs == ((meanings["parts"][:40] > 0) == (meanings["parts"][0] > 0)).sum(axis=1).tolist()


@pytest.mark.parametrize("shared", [0, 4], ids=["spread out", "all cosines above 0.9"])
def test_one_story_in_three_languages_is_one_topic(shared):
    feed = Meant(shared)
    ids = feed.tell([feed.about(subject(10 + turn % 3)) for turn in range(30)], sense=10)
    feed.others(40)
    (topic,) = set(feed.topics_of(ids))
    assert topic not in (None, *feed.topics_of(map(str, range(1, 900))))
    unseen = Text(" ".join(subject(15)), meaning=feed.meaning(10))
    assert feed.tracker.weigh(unseen).topic == feed.tracker.weigh(unseen).nearest[0].topic == topic


def test_texts_without_a_meaning_join_by_their_words():
    feed = Meant()
    ids = feed.tell([feed.about(NEW) for _ in range(10)], sense=10) + feed.send(*(feed.about(NEW) for _ in range(5)))
    others = feed.send(*(feed.about(OTHER) for _ in range(8)))
    feed.others(40)
    assert len({*feed.topics_of(ids), None}) == len({*feed.topics_of(others), None}) == 2
    assert feed.topics_of(ids)[0] not in (None, feed.topics_of(others)[0])


def test_words_keep_apart_what_a_real_model_finds_alike():
    feed, tracker = Feed(), Tracker({"model.starting_set": 100})
    subjects = [
        *(f"checkout fails with error {code}" for code in ("503", "401")),
        *(f"air strikes kill dozens in {place}" for place in ("Gaza", "Libya")),
        *("my card has not arrived", "how do I reset my password", "the cup final goes to penalties"),
    ]
    openings, endings = ["", "again: ", "urgent, ", "update: ", "today "], ["", " now", " this morning", " once more"]
    chosen = [feed.random.choice(subjects) for _ in range(350)]
    strings = [feed.random.choice(openings) + each + feed.random.choice(endings) for each in chosen]
    pairs = enumerate(zip(strings, loaded().meanings(strings), strict=True))
    tracker.feed([Text(string, str(i), author=str(i), meaning=meaning) for i, (string, meaning) in pairs])
    probes = zip(subjects, loaded().meanings(subjects), strict=True)
    assert len({tracker.weigh(Text(each, meaning=meaning)).topic for each, meaning in probes} - {None}) == len(subjects)
