from collections import Counter
from statistics import mean

import pytest

from tracker.evaluation.simulation import Simulation, simulate


def test_a_seed_decides_the_stream():
    model = Simulation(days=3, words=20)
    assert list(simulate(model, 1)) == list(simulate(model, 1)) != list(simulate(model, 2))


def test_texts_follow_the_papers_model():
    stream = list(simulate(Simulation(days=8, mixing=0, steady=True)))
    assert len({each.text.id for each in stream}) == 800
    assert mean(len(each.text.text.split(" ")) for each in stream) == pytest.approx(1000, rel=0.01)
    keywords = stream[0].keywords
    counts = Counter(word for each in stream if each.keywords == keywords for word in each.text.text.split())
    assert {word for word, _ in counts.most_common(5)} == set(keywords)
    assert sum(counts[word] for word in keywords) / counts.total() == pytest.approx(0.2, abs=0.01)
    assert len(counts) == 2000


def test_mixing_gives_a_text_the_keywords_of_several_topics():
    def own_share(mixing):
        stream = simulate(Simulation(days=1, mixing=mixing, steady=True, keyword_share=1))
        return mean(mean(word in each.keywords for word in each.text.text.split()) for each in stream)

    assert own_share(0) == 1
    assert own_share(5) < 0.5 < own_share(0.5) < 0.9


@pytest.mark.parametrize("steady", [False, True])
def test_topics_start_and_end_unless_steady(steady):
    stream = list(simulate(Simulation(words=5, steady=steady)))
    times = [each.text.timestamp for each in stream]
    assert times == sorted(times)
    early, late = ({each.label for each in part} for part in (stream[:500], stream[-300:]))
    assert len({each.label for each in stream}) == 10
    assert (bool(early - late), bool(late - early)) == (not steady, not steady)


def test_zipf_makes_some_background_words_common():
    stream = simulate(Simulation(days=1, zipf=1, keyword_share=0))
    (_, first), (_, second) = Counter(word for each in stream for word in each.text.text.split()).most_common(2)
    assert first / second == pytest.approx(2, rel=0.1)
