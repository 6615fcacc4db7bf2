"""An instance's life in its consumer group.

The group hands out partitions. Those that belong together form a share, which has one transactional id. The rules:

1. On gaining a share, fence its last owner first. Only then read its offsets and state.
2. Every commit carries the generation in which the share was assigned, so a replaced instance commits nothing.
3. After any failed commit, forget the share and gain it again. Memory is never trusted past an abort.
4. A client that has missed a deadline is replaced, and all shares are gained again.
"""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from kafka import OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaError, OffsetOutOfRangeError

from tracker.kafka.clients import Clients
from tracker.kafka.failures import has_timed_out, raise_if_lasting
from tracker.kafka.offsets import is_another_topic, stamped, unstamped
from tracker.kafka.reading import KafkaRecord
from tracker.kafka.session import Session
from tracker.kafka.standby import StandbyAssignor
from tracker.kafka.vitals import Observer, Vitals
from tracker.kafka.writer import Message, Transactions

log = logging.getLogger(__name__)

FETCH_BYTES = 4 << 20  # of each partition, as stored; one that is held back keeps as much in memory
_WHOLE_FETCH_BYTES, _LEAST_FETCH_BYTES = 32 << 20, 1 << 20
_READ_AHEAD_BYTES = 64 << 20  # unpacked, over all partitions
_LEAST_READ_AHEAD_BYTES = 1 << 20  # of each
_RETRY_AFTER = 1.0
_PAUSE = 0.2

Work = TypeVar("Work")


class Subscription(NamedTuple):
    group: str
    topic: str
    transactional_prefix: str
    record_limit: int  # on what is written
    all_or_nothing: bool = False  # one member gets all partitions, as one share
    fetch_bytes: int = FETCH_BYTES


class Share:
    """Partitions that are read together, and their writer."""

    def __init__(self, number: int, partitions: list[TopicPartition], topic_id: str, writer: Transactions) -> None:
        self.number = number
        self.partitions = partitions
        self.topic_id = topic_id
        self.writer = writer
        self.committed: dict[TopicPartition, OffsetAndMetadata] = {}
        self.fetched: dict[TopicPartition, int] = {}  # where reading goes on
        self.reads_all = False  # partitions without an offset are read whole, whatever kafka.start says

    def note_new_topic(self) -> None:
        if not self.reads_all:
            log.warning("%s is a new topic under an old name: reading it from its start", _listed(self.partitions))
        self.reads_all = True


class Member(Generic[Work]):
    """`take_up` makes the work of a share that was gained, and may move its `fetched` offsets.

    `mend` runs before a share is gained again after a failure. It makes the topics that were deleted meanwhile.
    """

    def __init__(
        self,
        clients: Clients,
        subscription: Subscription,
        observer: Observer,
        take_up: Callable[[Share], Work],
        mend: Callable[[], object],
    ) -> None:
        self.work: dict[Share, Work] = {}  # replaced, never changed, so that other threads may read it
        self._clients, self._subscription, self._observer = clients, subscription, observer
        self._take_up, self._mend = take_up, mend
        self._wanted: dict[int, list[TopicPartition]] | None = None
        self._assigned: list[TopicPartition] = []
        self._retry_at, self._has_failed = 0.0, False
        self._fetch_divisor = 1
        self._session: Session | None = None
        self._vitals = Vitals(clients, subscription.group, subscription.topic, observer)
        self._probe = self._vitals.probe

    def poll(self, wait: float, max_records: int) -> dict[TopicPartition, list[KafkaRecord]]:
        """Follow the group's decisions, and read from the partitions that aren't held back."""
        self._vitals.turned()
        try:
            if not (session := self._sound_session()):
                time.sleep(_PAUSE)
                return {}
            records = session.read(0 if self._next_to_gain() else wait, max_records, self._read_ahead_bytes)
        except KafkaError as error:
            if isinstance(error, OffsetOutOfRangeError):
                self._skip_removed(error.args[0])
            else:
                self._note_failure("Reading", error)
                time.sleep(_RETRY_AFTER)
            for share in self.work if self.can_commit else ():
                self._read_on(share)
            return {}
        for share in self.work:
            share.fetched |= {each: records[each][-1].offset + 1 for each in share.partitions if each in records}
        held = self.work
        self._follow_group(session)
        # A share that was dropped and gained in this poll starts at its committed offsets.
        kept = {partition for share in self.work if share in held for partition in share.partitions}
        return {partition: its_records for partition, its_records in records.items() if partition in kept}

    @property
    def can_commit(self) -> bool:
        """Not during a rebalance. Poll without delay then: kafka-python restarts a join that ends between polls."""
        return self._session is not None and not self._session.notes.joining and not self._session.notes.news

    @property
    def sees_kafka(self) -> bool:
        return self._probe.is_fresh

    def pace(self, partition: TopicPartition, enough_records: bool, waiting_bytes: int) -> None:
        """Hold a partition back while enough of it waits in memory."""
        consumer = self._current.consumer
        (consumer.pause if enough_records or waiting_bytes >= self._read_ahead_bytes else consumer.resume)(partition)

    def caught_up(self, partitions: Iterable[TopicPartition]) -> None:
        """Nothing that was read of these waits. Their commits can't show that: markers and skipped records follow."""
        positions = self._current.positions
        self._vitals.finished({each: positions[each] for each in partitions if each in positions})

    def position(self, partition: TopicPartition) -> int:
        """Past the records that were read, and the transaction markers that follow them."""
        return self._current.positions.get(partition, 0)

    def unread(self, partition: TopicPartition) -> int | None:
        """Offsets between those fetched and the partition's end; None before the broker's first answer."""
        end = self._current.consumer.highwater(partition)
        return None if end is None else max(0, int(end - self._current.positions.get(partition, end)))

    def commit(
        self, share: Share, stages: Iterable[Sequence[Message]], offsets: dict[TopicPartition, OffsetAndMetadata]
    ) -> bool:
        """False if the outcome is unknown. The share is then forgotten, and gained again if it is still ours."""
        try:
            self._commit(share, stages, offsets)
        except KafkaError as error:
            # The other writers may be connected to the same silent broker, and would each wait for it in turn.
            for suspect in self.work if has_timed_out(error) else [share]:
                self._drop(suspect)
            self._note_failure("A transaction", error, share.number)
            return False
        self._vitals.turned()
        self._vitals.finished({partition: offset.offset for partition, offset in offsets.items()})
        return True

    def close(self) -> None:
        self._probe.close()
        for share in self.work:
            share.writer.close()
        if self._session:
            self._session.consumer.close()

    @property
    def _current(self) -> Session:
        assert self._session, "only a member that can commit has partitions"
        return self._session

    @property
    def _read_ahead_bytes(self) -> int:
        return max(_READ_AHEAD_BYTES // max(len(self._assigned), 1), _LEAST_READ_AHEAD_BYTES)

    def _sound_session(self) -> Session | None:
        sight = None if self._probe.trouble else self._probe.sight
        if self._session and sight:
            is_new = any(is_another_topic(share.topic_id, sight.topic_id) for share in self.work)
            if fault := "The input topic was made anew" if is_new else self._session.fault(sight.ends):
                log.warning("%s. Connecting again, and going back to what was committed", fault)
                if self._session.is_starved:  # a slow network may never deliver a large fetch in time
                    self._fetch_divisor *= 2
                self._wanted = None
                for share in self.work:
                    self._drop(share)
                self._session.consumer.close()
                self._session = None
                self._report()
        if sight and not self._session:
            wanted = self._subscription
            self._session = Session(
                self._clients,
                wanted.group,
                wanted.topic,
                partition_assignment_strategy=[StandbyAssignor if wanted.all_or_nothing else StickyPartitionAssignor],
                # While a fetch waits on idle partitions, the busy ones of the same broker can't be asked.
                fetch_max_wait_ms=50,
                max_partition_fetch_bytes=max(wanted.fetch_bytes // self._fetch_divisor, _LEAST_FETCH_BYTES),
                fetch_max_bytes=max(_WHOLE_FETCH_BYTES // self._fetch_divisor, _LEAST_FETCH_BYTES),
            )
        return None if self._session and self._session.consumer.is_spent else self._session

    def _follow_group(self, session: Session) -> None:
        notes = session.notes
        if notes.evicted:
            notes.evicted, self._wanted = False, None
            log.warning("The group went on without this instance; joining again")
            for share in self.work:
                self._drop(share)
        if notes.joining:
            return
        if notes.news:
            notes.news, assigned = False, sorted(session.consumer.assignment())
            as_one = self._subscription.all_or_nothing and assigned
            self._assigned, self._wanted = assigned, {0: assigned} if as_one else {p.partition: [p] for p in assigned}
            for share in self.work:
                if share.partitions == self._wanted.get(share.number):
                    self._read_on(share)
                else:
                    self._drop(share)
            log.info("Assigned %s", _listed(assigned) if assigned else "no partition: standing by")
            self._report()
        if share_to_gain := self._next_to_gain():
            self._gain(*share_to_gain)

    def _next_to_gain(self) -> tuple[int, list[TopicPartition]] | None:
        """One for each poll, so that the shares that are ready don't wait for all the others."""
        if self._probe.trouble or time.monotonic() < self._retry_at:
            return None
        held = {share.number for share in self.work}
        return next((wanted for wanted in (self._wanted or {}).items() if wanted[0] not in held), None)

    def _gain(self, number: int, partitions: list[TopicPartition]) -> None:
        share, topic_id = None, self._probe.sight.topic_id if self._probe.sight else ""
        try:
            if self._has_failed:
                self._mend()
                self._has_failed = False
            writer = Transactions(self._clients, self._subscription.record_limit, self._transactional_id(number))
            share = Share(number, partitions, topic_id, writer)
            self._read_committed(share)
            work = self._take_up(share)
            self._fill_in_start(share)
        except BaseException as error:
            if share:
                share.writer.close()
            if not isinstance(error, KafkaError):
                raise
            self._note_failure(f"Taking up {_listed(partitions)}", error, number)
            # Last in turn, so that a partition without a leader holds up no other.
            self._wanted = self._wanted and dict(sorted(self._wanted.items(), key=lambda each: each[0] == number))
            return
        self.work = self.work | {share: work}
        self._read_on(share)
        self._vitals.turned()
        self._vitals.finished(share.fetched)
        self._report()

    def _read_committed(self, share: Share) -> None:
        for partition in share.partitions:
            if found := self._current.consumer.committed(partition, True, self._clients.request_timeout_ms):
                if offset := unstamped(found, share.topic_id):
                    share.committed[partition], share.fetched[partition] = offset, offset.offset
                else:
                    share.note_new_topic()

    def _fill_in_start(self, share: Share) -> None:
        """`kafka.start` is for a new group. A partition that is added later is read whole."""
        if not (new := [each for each in share.partitions if each not in share.fetched]):
            return
        config, consumer = self._clients.config, self._current.consumer
        if config.start == "earliest" or share.fetched or share.reads_all:
            share.fetched |= consumer.beginning_offsets(new)
            return
        share.fetched = consumer.end_offsets(new)
        if config.start != "latest":
            found = consumer.offsets_for_times(dict.fromkeys(new, max(0, config.start_time().timestamp() * 1000)))
            share.fetched |= {each: first.offset for each, first in found.items() if first}
        # Else a crash before the first commit would move the start.
        self._commit(share, [], {partition: OffsetAndMetadata(at) for partition, at in share.fetched.items()})

    def _commit(
        self, share: Share, stages: Iterable[Sequence[Message]], offsets: dict[TopicPartition, OffsetAndMetadata]
    ) -> None:
        noted = {partition: stamped(offset, share.topic_id) for partition, offset in offsets.items()}
        share.writer.commit(stages, noted, self._current.notes.member)
        share.committed |= offsets

    def _read_on(self, share: Share) -> None:
        for partition in share.partitions:
            self._seek(partition, share.fetched[partition])
            self._current.consumer.resume(partition)

    def _seek(self, partition: TopicPartition, offset: int) -> None:
        self._current.consumer.seek(partition, offset)
        self._current.positions[partition] = offset

    def _drop(self, share: Share) -> None:
        self.work = {kept: work for kept, work in self.work.items() if kept is not share}
        consumer = self._current.consumer
        consumer.pause(*consumer.assignment().intersection(share.partitions))
        share.writer.close()
        self._report()

    def _skip_removed(self, offsets: dict[TopicPartition, int]) -> None:
        with suppress(KafkaError):  # the next poll raises the same again
            for partition, first in self._current.consumer.beginning_offsets(list(offsets)).items():
                if first <= offsets[partition] and self._probe.has_yet_to_see(partition, offsets[partition]):
                    time.sleep(_PAUSE)  # it may be a new topic, which the probe is about to tell
                    continue
                lost = max(0, first - offsets[partition])
                cause = f"retention removed up to {lost} unread records" if lost else "the topic was cut or made anew"
                log.error(
                    "RECORDS LOST: offset %d of %s is gone: %s. Going on from offset %d",
                    *(offsets[partition], _listed([partition]), cause, first),
                )
                self._observer.skipped(lost)
                self._seek(partition, first)
                for share in self.work:
                    if partition in share.fetched:
                        share.fetched[partition] = first

    def _transactional_id(self, number: int | None) -> str:
        return f"{self._subscription.transactional_prefix}-{'*' if number is None else number}"

    def _note_failure(self, action: str, error: KafkaError, number: int | None = None) -> None:
        group, topic = self._subscription.group, self._subscription.topic
        raise_if_lasting(error, group=group, topic=topic, transactional_id=self._transactional_id(number))
        log.warning("%s failed (%s). Going back to what was committed", action, error)
        # Time for a heartbeat to say that we were replaced, before we fence our successor for nothing.
        self._retry_at, self._has_failed = time.monotonic() + _RETRY_AFTER, True

    def _report(self) -> None:
        self._vitals.holds("active" if self.work else "standby" if self._wanted == {} else "starting", self._assigned)


def _listed(partitions: Sequence[TopicPartition]) -> str:
    return f"{partitions[0].topic} [{', '.join(str(each.partition) for each in partitions)}]"
