import random
from contextlib import closing

import pytest

from tests.broker import wait_until
from tracker.config import load_config
from tracker.errors import UserError
from tracker.kafka.clients import Clients
from tracker.kafka.state import Head, StateReader, StateWriter
from tracker.kafka.topics import ensure_topics
from tracker.kafka.writer import Transactions


class Store:
    def __init__(self, broker, configs=None):
        clients = Clients(load_config(None, broker.settings()).kafka)
        self.topic = clients.config.topics.state
        if configs:
            broker.create_topic(self.topic, configs=configs)
        limit = ensure_topics(clients, [self.topic]).record_limit
        self.state = StateWriter(self.topic, 0, Head(group="g", shares=1, input="texts"), limit)
        self.writer, self.reader = Transactions(clients, limit, self.topic), StateReader(clients)

    def commit(self, messages):
        self.write([*messages, self.state.topic_ids({"eu": 7}), self.state.ending()])

    def write(self, messages):
        self.writer.commit([messages], {}, None)
        self.writer.commit([[self.state.record(b"after the markers")]], {}, None)

    def close(self):
        self.writer.close()
        self.reader.close()


def test_a_state_above_the_record_limit_comes_back(broker):
    snapshot, entries = random.Random(0).randbytes(3_500_000), [b"a", b"b" * 1_200_000, *[b"c"] * 10]
    with closing(Store(broker)) as store:
        assert store.reader.read(0) is None
        store.commit(store.state.snapshot(b"earlier") + store.state.journal(b"old"))
        store.commit(store.state.snapshot(snapshot))
        for entry in entries:
            store.commit(store.state.journal(entry))
        assert store.reader.read(0)[1:5] == (snapshot, b"".join(entries), {"eu": 7}, {})


def test_compaction_removes_the_journal_and_replaced_snapshots(broker):
    eager = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    with closing(Store(broker, eager | {"max.message.bytes": "10000"})) as store:
        for size in (90_000, 50_000, 5):
            store.commit(store.state.journal(b"a user's text"))
            store.commit(store.state.snapshot(b"s" * size))

        def only_the_last_is_left():
            store.commit([])
            left = [record for record in broker.read(store.topic) if record.value and b"/" in record.key]
            return [(record.key, record.value) for record in left] == [(b"snapshot/0", b"sssss")]

        wait_until(only_the_last_is_left)
        assert store.reader.read(0).snapshot == b"sssss"


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        (b"snapshot/0", None, "damaged: the record snapshot/0 is missing"),
        (b"journal/0", b"other", "damaged: the journal's checksum"),
        (b"head", b"\xff", "damaged: its head can't be read"),
        (b"head", None, "damaged: it has records but no head"),
        (b"head", b'{"format": 3}', "format 3, from a newer version"),
    ],
)
def test_damage_is_refused_with_the_way_out(broker, key, value, cause):
    with closing(Store(broker)) as store:
        store.commit(store.state.snapshot(b"model") + store.state.journal(b"texts"))
        store.write([store.state.record(key, value)])
        with pytest.raises(UserError, match=f"{cause}.*tracker state reset"):
            store.reader.read(0)
        assert store.reader.salvage(0).next_topic_ids == {"eu": 7}


def test_a_state_topic_that_retention_would_empty_is_refused(broker):
    with pytest.raises(UserError, match=r"Set cleanup\.policy=compact"):
        Store(broker, {"cleanup.policy": "delete"})
