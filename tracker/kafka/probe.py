"""Noticing that the broker is gone. A consumer's poll just returns nothing, and a transaction just waits."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from kafka import TopicPartition
from kafka.errors import KafkaError

from tracker.kafka.clients import Clients
from tracker.kafka.failures import connection_errors

log = logging.getLogger(__name__)

_INTERVAL = 1.0
_TIMEOUT_MS = 4000


class BrokerProbe:
    """Asks for a topic's offsets on a thread of its own, and calls `on_change` when `answers` changes."""

    def __init__(self, clients: Clients, topic: str, on_change: Callable[[], None]) -> None:
        self.answers = True
        self._address = ", ".join(clients.config.servers)
        self._consumer = clients.consumer()
        self._partition = TopicPartition(topic, 0)
        self._on_change = on_change
        self._closing = Event()
        Thread(target=self._watch, name="broker-probe", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _watch(self) -> None:
        with self._consumer:
            self._consumer.assign([self._partition])
            while not self._closing.wait(_INTERVAL):
                if self._ask() == self.answers:
                    continue
                self.answers = not self.answers
                if self.answers:
                    log.info("Kafka answers again")
                else:
                    log.error(
                        "Can't reach Kafka at %s (%s). Waiting", self._address, connection_errors.last or "no answer"
                    )
                self._on_change()

    def _ask(self) -> bool:
        connection_errors.last = None
        try:
            return bool(self._consumer.beginning_offsets([self._partition], _TIMEOUT_MS))
        except KafkaError:
            return False
