"""Turning what Kafka has beyond the archive's marks into deliveries for it."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from heapq import merge
from itertools import islice
from threading import Event
from typing import NamedTuple, TypeVar

import msgspec
from kafka import TopicPartition

from tracker import records
from tracker.archive.messages import Delivery
from tracker.config import Config
from tracker.errors import RecordError
from tracker.kafka.clients import Clients
from tracker.kafka.reading import KafkaRecord, records_between
from tracker.kafka.state import Head, StateReader
from tracker.kafka.topics import describe
from tracker.records import Assignment, Text, Update
from tracker.service.intake import AnalyzedIntake, Intake
from tracker.service.state.stored_model import Settled
from tracker.service.state.tombstones import Tombstones

log = logging.getLogger(__name__)

Item = TypeVar("Item")

_MARKER_SECONDS = 0.5  # in which a commit reaches all its partitions
_STEP_RECORDS, _STEP_BYTES = 1000, 4 << 20


class Loop(NamedTuple):
    """The daemon's loop, as this thread sees it."""

    settled: Callable[[], Mapping[int, Settled]]  # by the number of each share that it has
    is_idle: Event  # it waits for texts, and `settled` has all that it has committed
    shares: int
    analyzer: str


class Reader:
    """`pause` waits for so many seconds, and then until the loop is idle."""

    def __init__(self, config: Config, loop: Loop, pause: Callable[[float], None]) -> None:
        self._loop, self._pause, self._topics = loop, pause, config.kafka.topics
        self._intakes = {
            self._topics.texts: Intake(config, pause).text,
            self._topics.analyzed: AnalyzedIntake(loop.analyzer).text,
        }
        self._clients = Clients(config.kafka)
        self._buried: dict[int, Tombstones] = {}  # of other daemons' shares
        self._states: StateReader | None = None
        with ExitStack() as stack:
            self._admin = stack.enter_context(self._clients.admin())
            self._consumer = stack.enter_context(self._clients.consumer(fetch_max_wait_ms=10))
            self._open = stack.pop_all()

    def close(self) -> None:
        self._open.close()

    def deliveries(self, marks: Mapping[str, int]) -> Iterator[Delivery]:
        """The caller moves `marks` on after each."""
        # The outputs' ends come first, so that the input is known to hold every text that they name.
        events, assignments = (self._ends(name) for name in (self._topics.events, self._topics.assignments))
        if all(marks.get(mark, 0) >= end for mark, (_, end) in (events | assignments).items()):
            return
        shares = self._settled()
        tombstones = Tombstones(each for share in shares.values() for each in share.tombstones.listed)
        for number, share in shares.items():
            yield from _erasures(f"erased:{number}", share.tombstones, marks)
        for share in shares.values():
            yield from self._texts(share, marks)
        for step, moved in self._steps(events, marks):
            read = list(_decoded(step, records.Event))
            told = [tombstones.scrub(*each) for each in read]
            doubted = {event.id for event, record in read if tombstones.may_have_author_in(event, record)}
            yield Delivery(update=Update(told, []), doubted=doubted, marks=moved)
        for step, moved in self._steps(assignments, marks):
            yield Delivery(update=Update([], [each for each, _ in _decoded(step, Assignment)]), marks=moved)

    def _ends(self, name: str) -> dict[str, tuple[TopicPartition, int]]:
        """By the name of each partition's mark."""
        if not (topic := describe(self._admin, name)):
            return {}
        ends = self._consumer.end_offsets([TopicPartition(name, number) for number in range(topic.partitions)])
        return {_mark(partition, topic.id): (partition, end) for partition, end in sorted(ends.items())}

    def _settled(self) -> dict[int, Settled]:
        self._pause(0 if len(self._loop.settled()) >= self._loop.shares else _MARKER_SECONDS)
        shares = dict(self._loop.settled())
        for number in range(self._loop.shares):
            if number not in shares and (head := self._head(number)):
                shares[number] = Settled(head, self._buried.get(number, Tombstones()), None)
        return shares

    def _head(self, number: int) -> Head | None:
        self._states = self._states or self._open.enter_context(closing(StateReader(self._clients)))
        head, known = self._states.head(number), self._buried.get(number, Tombstones())
        if head and head.erased_at != known.last_at and (saved := self._states.read(number)):
            head, self._buried[number] = saved.head, Tombstones.from_bytes(saved.tombstones)
        return head

    def _texts(self, share: Settled, marks: Mapping[str, int]) -> Iterator[Delivery]:
        head, read = share.head, self._intakes.get(share.head.input)
        partitions = {TopicPartition(head.input, number): end for number, end in head.offsets.items()}
        ends = {_mark(partition, head.input_id): (partition, end) for partition, end in partitions.items()}
        if not read or all(marks.get(mark, 0) >= end for mark, (_, end) in ends.items()):
            return
        began = {mark: head.began.get(partition.partition, 0) for mark, (partition, _) in ends.items()}
        for step, moved in self._steps(ends, began | dict(marks)):
            texts = list(_wanted(step, read, share))
            yield Delivery(texts=texts, marks=moved)
        if share.positions and all(marks.get(mark, 0) == end for mark, (_, end) in ends.items() if end > began[mark]):
            yield Delivery(positions=share.positions)

    def _steps(
        self, ends: Mapping[str, tuple[TopicPartition, int]], marks: Mapping[str, int]
    ) -> Iterator[tuple[list[KafkaRecord], dict[str, int]]]:
        """The records up to the ends, oldest first, a few at a time. Each step comes with the marks after it."""
        behind = {partition: (mark, end) for mark, (partition, end) in ends.items() if marks.get(mark, 0) < end}
        firsts = self._consumer.beginning_offsets(list(behind)) if behind else {}
        places = {partition: max(firsts[partition], marks.get(mark, 0)) for partition, (mark, _) in behind.items()}
        for partition, (mark, _) in behind.items():
            if 0 < marks.get(mark, 0) < firsts[partition]:
                log.warning("Retention has removed records of %s that the archive lacks", partition.topic)
        readers = [self._records(partition, places[partition], end) for partition, (_, end) in behind.items()]
        ordered = merge(*readers, key=lambda record: record.timestamp)
        while step := list(_limited(ordered)):
            yield step, {behind[TopicPartition(each.topic, each.partition)][0]: each.offset + 1 for each in step}
        if behind:
            yield [], dict(behind.values())  # past the transactions' markers

    def _records(self, partition: TopicPartition, start: int, end: int) -> Iterator[KafkaRecord]:
        """It leaves the consumer free between stretches, for the other partitions."""
        while start < end:
            if self._consumer.assignment() != {partition}:
                self._consumer.assign([partition])
            stop = min(start + 4 * _STEP_RECORDS, end)
            stretch = list(_limited(records_between(self._consumer, partition, start, stop), stop - start))
            start = stretch[-1].offset + 1 if _size(stretch) >= _STEP_BYTES else stop
            yield from stretch


def _mark(partition: TopicPartition, topic_id: str) -> str:
    return f"{partition.topic}:{topic_id}:{partition.partition}"


def _erasures(mark: str, tombstones: Tombstones, marks: Mapping[str, int]) -> Iterator[Delivery]:
    """No stored text is later than an erasure that is still to be made, since a round begins with them."""
    if not marks and tombstones.listed:
        yield Delivery(marks={mark: tombstones.last_at})
    for tombstone in tombstones.listed:
        if tombstone.at > marks.get(mark, 0):
            yield Delivery(erasure=tombstone.erasure(), marks={mark: tombstone.at})


def _wanted(step: list[KafkaRecord], read: Callable[[KafkaRecord], Text], share: Settled) -> Iterator[Text]:
    for record in step:
        try:
            text = read(record)
        except RecordError:
            continue  # it is among the dead letters
        has_model = share.positions is None or text.stream in share.positions
        if has_model and not share.tombstones.covers(text, record, share.head.input_id):
            yield text


def _decoded(step: list[KafkaRecord], kind: type[Item]) -> Iterator[tuple[Item, KafkaRecord]]:
    decode = msgspec.json.Decoder(kind).decode
    for record in step:
        try:
            yield decode(record.value or b""), record
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            continue  # someone else's record


def _limited(source: Iterable[KafkaRecord], most: int = _STEP_RECORDS) -> Iterator[KafkaRecord]:
    size = 0
    for record in islice(source, most):
        yield record
        if (size := size + len(record.value or b"")) >= _STEP_BYTES:
            return


def _size(stretch: list[KafkaRecord]) -> int:
    return sum(len(record.value or b"") for record in stretch)
