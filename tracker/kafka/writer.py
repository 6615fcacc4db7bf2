"""Writing records, and knowing that they arrived."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import ConsumerGroupMetadata, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from tracker.kafka.clients import Clients

# kafka-python's ConsumerRecord: topic, partition, offset, timestamp (ms), key, value, headers.
Record = Any


class Message(NamedTuple):
    """A record to write. Without a partition, its key decides."""

    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    headers: Sequence[tuple[str, bytes]] = ()


class Writer:
    def __init__(self, clients: Clients, record_limit: int, transactional_id: str | None = None) -> None:
        self.record_limit = record_limit
        self._producer = clients.producer(transactional_id=transactional_id, batch_size=record_limit // 2)
        self._receipts: list[Any] = []

    def send(self, messages: Iterable[Message]) -> None:
        send = self._producer.send
        self._receipts += [
            send(topic, value, key, list(headers), partition) for topic, key, value, partition, headers in messages
        ]

    def flush(self) -> None:
        """Return once the broker has all that was sent, or raise."""
        self._producer.flush()
        receipts, self._receipts = self._receipts, []
        for receipt in receipts:
            if not receipt.succeeded():
                receipt.get()

    def close(self) -> None:
        """Drop what has not been flushed."""
        with suppress(KafkaError):
            self._producer.close(timeout=0)


class Transactions(Writer):
    """The one writer of a transactional id. This class owns the commit order.

    Making it fences the id's earlier writer and aborts what that left open. After any error it is spent: close it,
    make another, and read again what was committed.
    """

    def __init__(self, clients: Clients, record_limit: int, transactional_id: str) -> None:
        super().__init__(clients, record_limit, transactional_id)
        try:
            self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def commit(
        self,
        stages: Iterable[Sequence[Message]],
        offsets: dict[TopicPartition, OffsetAndMetadata],
        member: ConsumerGroupMetadata,
    ) -> None:
        """Write each stage once the one before has arrived, then the offsets, and commit all of it or nothing."""
        self._producer.begin_transaction()
        for stage in filter(None, stages):
            self.send(stage)
            # Also before the commit: after a refused write the producer may renew its epoch, and then report the
            # commit of a transaction that the broker has aborted.
            self.flush()
        if offsets:
            # The broker refuses these from a member that has been replaced, and with them the whole transaction.
            self._producer.send_offsets_to_transaction(offsets, member)
        self._producer.commit_transaction()
