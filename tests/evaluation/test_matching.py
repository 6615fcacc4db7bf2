import pytest

from tracker.evaluation.matching import Matches, match_topics

TRUE = [list("abcde"), list("fghij")]


@pytest.mark.parametrize(
    ("learned", "matched"),
    [
        (["abcxy"], 1),
        (["abxyz"], 0),
        (["abxyzcde"], 0),
        (["abcde", "edcba"], 1),
        (["abcde", "FGHxy"], 2),
        ([["x y z", "a b", "c"]], 0),
        ([], 0),
    ],
)
def test_three_of_the_first_five_words_match_once(learned, matched):
    assert match_topics([list(each) for each in learned], TRUE) == (matched, len(learned), 2)


def test_scores():
    matches = Matches(matched=3, learned=4, true=6)
    assert (matches.precision, matches.recall, matches.f1) == (0.75, 0.5, 0.6)
