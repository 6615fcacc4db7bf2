from collections import Counter
from itertools import islice

import pytest

from tracker.evaluation.simulation import START
from tracker.evaluation.tickets import tickets


@pytest.fixture(scope="module")
def feed():
    return list(tickets())


def by_day(feed, label):
    return Counter((each.text.timestamp - START).days for each in feed if each.label == label)


def test_a_seed_decides_the_feed(feed):
    assert list(islice(tickets(), 50)) == feed[:50] != list(islice(tickets(1), 50))


def test_wording_is_varied_and_complete(feed):
    texts = [each.text.text for each in feed]
    assert len(set(texts)) > 0.8 * len(texts)
    assert not set("".join(texts)) & set("{}<>|")


def test_incidents_start_end_surge_and_return(feed):
    assert set(by_day(feed, "firmware boot loop")) <= {3, 4, 5, 6}
    assert set(by_day(feed, "checkout outage")) == {7, 8, 23, 24}
    delivery = by_day(feed, "delivery")
    assert len(delivery) == 28
    assert delivery[15] > 3 * delivery[8]
    assert len(by_day(feed, None)) == 28


def test_nights_are_quiet(feed):
    hours = Counter(each.text.timestamp.hour for each in feed)
    assert hours[14] > 3 * hours[2]


def test_the_endless_feed_goes_on():
    *_, last = islice(tickets(days=None, texts_per_day=10), 1000)
    assert (last.text.timestamp - START).days > 56
