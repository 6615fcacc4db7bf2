import random
from contextlib import closing

import pytest
from kafka.errors import KafkaError

from tracker.config import load_config
from tracker.kafka.clients import Clients
from tracker.kafka.writer import Message, Transactions, Writer


@pytest.mark.parametrize("codec", [None, "zstd"])
def test_batches_arrive_as_the_librarys_own_send_writes_them(broker, codec):
    config = load_config(None, broker.settings() | ({"kafka.client.compression_type": codec} if codec else {})).kafka
    ours, theirs = config.topics.texts, config.topics.analyzed
    broker.create_topic(ours, 3)
    broker.create_topic(theirs, 3)
    rng = random.Random(0)
    sizes = [0, 1, 63, 64, 65] * 200 + [8191, 8192, 16_384, 70_000]
    rng.shuffle(sizes)
    headers = [(), (("é", b""), ("b", b"x" * 200))]
    messages = [
        Message(ours, rng.randbytes(rng.randrange(70)), rng.choice([None, *[rng.randbytes(size)] * 3]), None, header)
        for size in sizes
        for header in headers
    ]
    messages.append(Message(ours, None, b"no key", 2))
    with closing(Writer(Clients(config), 100_000)) as writer:
        writer.send(messages)
        writer.flush()
    with broker.producer() as producer:
        for _, key, value, partition, header in messages:
            producer.send(theirs, value, key, list(header), partition)

    def content(topic):
        return [(each.partition, each.offset, each.key, each.value, each.headers) for each in broker.read(topic)]

    assert len(content(ours)) == len(messages)
    assert content(ours) == content(theirs)


def test_a_writer_that_is_replaced_in_mid_transaction_commits_nothing(broker):
    config = load_config(None, broker.settings()).kafka
    clients, topic = Clients(config), config.topics.events
    broker.create_topic(topic)

    def stages():
        yield [Message(topic, None, b"before the fence")]
        with closing(Transactions(clients, 10_000, topic)) as successor:
            successor.commit([[Message(topic, None, b"successor")]], {}, None)
        yield [Message(topic, None, b"after the fence")]

    with closing(Transactions(clients, 10_000, topic)) as zombie, pytest.raises(KafkaError):
        zombie.commit(stages(), {}, None)
    assert [record.value for record in broker.read(topic)] == [b"successor"]
