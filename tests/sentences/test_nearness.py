from itertools import compress, pairwise

import msgspec
import numpy as np
import pytest

from tracker.errors import UserError
from tracker.sentences.nearness import Nearness, near
from tracker.sentences.vectors import NO_MEANING, meanings_of


def drawn(common, count=600):
    """Texts on ten subjects, from a model that gives all texts this much in common."""
    draw = np.random.default_rng(0)
    shared, subjects, labels = common * draw.normal(size=384), draw.normal(size=(10, 384)), draw.integers(0, 10, count)

    def meanings(centres):
        return [row.tobytes() for row in meanings_of(shared + centres + 0.8 * draw.normal(size=centres.shape))]

    nearness = Nearness.of(meanings(subjects[:1]), meanings(draw.normal(size=(16, 384))))
    return nearness, meanings(subjects[labels]), labels == 0


@pytest.mark.parametrize("common", [0, 3])
def test_one_threshold_serves_models_with_any_centre(common):
    nearness, meanings, wanted = drawn(common)
    assert (near([nearness], meanings)[:, 0] == wanted).all()
    assert not nearness.hits([NO_MEANING])


def test_a_subject_that_fills_the_stream_is_still_found():
    nearness, meanings, wanted = drawn(3)
    assert near([nearness], list(compress(meanings, wanted)) * 20).all()


@pytest.mark.property
def test_batches_saving_and_other_watches_change_nothing(monkeypatch):
    monkeypatch.setattr("tracker.sentences.nearness._MOST_TEXTS", 100)
    (whole, meanings, _), parts, found = drawn(1), drawn(1)[0], []
    other = Nearness.of(meanings[:3], meanings[3:9])
    cuts = [0, 0, *sorted(np.random.default_rng(1).integers(0, 600, 80)), 600]
    for start, end in pairwise(cuts):
        found += near([other, parts], meanings[start:end], start)[:, 1:].tolist()
        parts = msgspec.json.decode(msgspec.json.encode(parts), type=Nearness)
    assert found == near([whole], meanings).tolist() and parts == whole


def test_examples_without_meaning_are_refused():
    with pytest.raises(UserError, match="nothing is left"):
        Nearness.of([NO_MEANING], [b"\1" * 384])
