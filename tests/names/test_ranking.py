import pytest

from tracker.names.ranking import filled_ranks, ranked

TABLE_2 = {"CMU": [1, 10, 12, 8], "CNN": [2, 4, 5], "Musician": [7, 6, 3, 11, 9], "Minister": [13]}


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        ("mean", {"CNN": 11 / 39, "Musician": 36 / 65, "CMU": 31 / 52, "Minister": 1}),
        ("best", {"CMU": 1, "CNN": 2, "Musician": 3, "Minister": 13}),
        ("top-k", {"CNN": 3 / 13, "CMU": 9 / 26, "Musician": 9 / 26, "Minister": 1}),
        ("median", {"CNN": 4, "Musician": 7, "CMU": 9, "Minister": 13}),
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_the_papers_table_2(ranking, expected, direction):
    pages = [(person, rank) for person, ranks in TABLE_2.items() for rank in ranks][::direction]
    people, ranks = zip(*pages, strict=True)
    found = ranked(people, ranks, ranking, top_k=2)
    assert [people[members[0]] for _, members in found] == list(expected)
    assert [score for score, _ in found] == pytest.approx(list(expected.values()))
    assert all([ranks[each] for each in members] == sorted(TABLE_2[people[members[0]]]) for _, members in found)


def test_documents_without_a_rank_come_last_in_their_order():
    assert filled_ranks([None, 7, None, 0]) == [8, 7, 9, 0]
    assert filled_ranks([None, None]) == [1, 2]
