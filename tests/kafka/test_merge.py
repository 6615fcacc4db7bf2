import heapq

from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.kafka.merge import merge_order

sorted_queues = st.lists(st.lists(st.integers(0, 50), max_size=20).map(sorted), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(sorted_queues)
def test_idle_partitions_merge_as_a_heap_does(queues):
    expected = heapq.merge(*([(time, index) for time in queue] for index, queue in enumerate(queues)))
    assert merge_order(queues, [False] * len(queues), 1000) == [index for _, index in expected]


def test_a_partition_with_more_to_come_holds_back_later_texts():
    assert merge_order([[1, 5, 9], [2, 4]], [False, True], 100) == [0, 1, 1]
    assert merge_order([[1, 5, 9], []], [False, True], 100) == []
    assert merge_order([[1, 5, 9], []], [False, False], 2) == [0, 0]


def test_one_wrong_date_moves_little_else():
    assert merge_order([[1, 1e9, 3, 5], [2, 4, 6]], [False, False], 100) == [0, 1, 0, 0, 1, 0, 1]
    assert merge_order([[1, 3, -1e9, 5, 7], [2, 4, 6]], [False, False], 100) == [0, 0, 0, 1, 1, 0, 1, 0]
