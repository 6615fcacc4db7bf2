from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.deployment import ticket_texts
from tracker.api import Tracker
from tracker.topics import feeding
from tracker.topics.sharing import SharedLock


@pytest.mark.parametrize("streams", [1, 3])
def test_slices_change_no_result_though_the_analyser_forgets_its_words(streams, monkeypatch):
    texts, settings = ticket_texts(2400, streams), {"model.window": 300, "watches": {"money": "refund OR payment"}}
    whole, sliced = Tracker(settings), Tracker(settings)
    monkeypatch.setattr(feeding, "_slices", lambda texts: [texts])
    expected = whole.feed(texts)
    monkeypatch.undo()
    monkeypatch.setattr("tracker.text.analyzer.MAX_ENTRIES", 0)
    assert sliced.feed(texts) == expected
    assert sliced.checkpoint().to_bytes() == whole.checkpoint().to_bytes()


def test_a_reader_gets_in_between_slices_and_finds_the_history_in_step(monkeypatch):
    tracker, advance, seen = Tracker(), feeding._advance, []

    def look():
        with tracker.lock.looking():
            stream = tracker.streams["stream-0"]
            return stream.position, stream.history.clock_tallies()[-1].sum()

    def advance_with_a_reader_waiting(runs):
        seen.append(reader.submit(look))
        while not tracker.lock.is_wanted:
            Event().wait(0.001)
        return advance(runs)

    monkeypatch.setattr(feeding, "_advance", advance_with_a_reader_waiting)
    with ThreadPoolExecutor(1) as reader:
        tracker.feed(ticket_texts(1500))
    positions, counted = zip(*(each.result() for each in seen), strict=True)
    assert counted == pytest.approx(positions, abs=5)  # a few tickets have no time
    assert len(set(positions)) == len(positions) > 2


def test_giving_way_lets_no_other_writer_in():
    lock = SharedLock()

    def change():
        with lock:
            pass

    with ThreadPoolExecutor(2) as others, lock:
        changing = others.submit(change)
        with pytest.raises(TimeoutError):
            others.submit(lambda: lock.looking(0.01).__enter__()).result()
        lock.give_way()
        assert not changing.done() and not lock.is_wanted
