"""The loop of the stateless workers: read, work, and commit the results with the offsets, exactly once."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import closing
from threading import Event
from typing import NamedTuple

from kafka import OffsetAndMetadata

from tracker.config import Config
from tracker.config.http import Worker
from tracker.kafka.clients import Clients
from tracker.kafka.dead_letters import dead_letter
from tracker.kafka.deadlines import in_background
from tracker.kafka.membership import Member, Share, Subscription
from tracker.kafka.offsets import committed_offsets
from tracker.kafka.reading import sizes_of
from tracker.kafka.topics import create_missing, ensure_topics
from tracker.kafka.writer import KafkaRecord, Message
from tracker.service.monitor import Monitor
from tracker.web.metrics import WorkerMetrics

_POLL_SECONDS = 0.2
_IDLE_CALL_SECONDS = 1.0


class Outcome(NamedTuple):
    """What one transaction commits."""

    outputs: Sequence[Message] = ()
    rejected: Sequence[tuple[KafkaRecord, str]] = ()  # with the reasons; they become dead letters
    offset: int | None = None  # where a successor starts, if that is before the end of the records given so far
    note: str = ""  # for the successor; 4,000 bytes at most


# One partition's work. It gets the next records, or none about once a second, and may take minutes.
# None commits nothing.
Handler = Callable[[list[KafkaRecord]], Outcome | None]


class Start(NamedTuple):
    """What a handler is told of its partition."""

    note: str  # the last that was committed
    topic_id: str
    partition: int = 0


class Job(NamedTuple):
    name: Worker
    source: str
    target: str
    max_records: int  # in one call of a handler
    # Called whenever a partition is gained, also after an aborted transaction.
    make_handler: Callable[[Start], Handler]
    same_partitions: bool = False  # the target needs as many partitions as the source
    takes_over_from: str | None = None  # a group; where the worker has no offset yet, it starts at this one's
    branch: str = ""  # ends the group's name, where one worker has several


class _Lane:
    """One partition's handler, and the records that wait for it."""

    def __init__(self, share: Share, job: Job) -> None:
        (self.partition,) = share.partitions
        committed = share.committed.get(self.partition)
        self.handle = job.make_handler(
            Start((committed.metadata or "") if committed else "", share.topic_id, share.number)
        )
        self.waiting: list[KafkaRecord] = []
        self.called_at, self.is_working = time.monotonic(), False


def run_worker(config: Config, job: Job, metrics: WorkerMetrics, stop: Event) -> None:
    """Work until `stop`. A call that is still running then is abandoned, and a successor does it again."""
    clients = Clients(config.kafka)
    dead_letters = config.kafka.topics.dead_letters
    inputs = ensure_topics(clients, [job.source, dead_letters])
    outputs = ensure_topics(clients, [job.target], inputs.partitions[job.source] if job.same_partitions else None)
    record_limit = min(inputs.record_limit, outputs.record_limit)
    group = "-".join(filter(None, (config.kafka.group_id, job.name, job.branch)))

    def take_up(share: Share) -> _Lane:
        if job.same_partitions and share.number >= outputs.partitions[job.target]:
            outputs.partitions.update(create_missing(clients, [job.target], share.number + 1).partitions)
        if job.takes_over_from and not share.fetched and not share.reads_all:
            with clients.admin() as admin:
                offsets = committed_offsets(admin, job.takes_over_from, job.source, share.topic_id)
            share.fetched = {partition: offsets[partition] for partition in share.partitions if partition in offsets}
        return _Lane(share, job)

    def mend() -> None:
        create_missing(clients, [dead_letters])
        if job.target != job.source:
            create_missing(clients, [job.target], outputs.partitions[job.target] if job.same_partitions else None)

    def read(seconds: float) -> None:
        metrics.health.beat()
        if member.can_commit:
            lanes = member.work.values()
            for lane in lanes:
                member.pace(lane.partition, len(lane.waiting) >= job.max_records, sum(sizes_of(lane.waiting)))
            member.caught_up(lane.partition for lane in lanes if not lane.waiting and not lane.is_working)
        records = member.poll(seconds, job.max_records)
        for lane in member.work.values():
            lane.waiting += records.get(lane.partition, [])

    def take_turn(share: Share, lane: _Lane) -> None:
        records, lane.waiting = lane.waiting[: job.max_records], lane.waiting[job.max_records :]
        end = lane.waiting[0].offset if lane.waiting else share.fetched[lane.partition]
        lane.called_at, lane.is_working = time.monotonic(), bool(records)
        call = in_background(lane.handle, records)
        # Polling goes on, so that a long call neither evicts this member nor holds up a rebalance.
        while not member.can_commit or not wait([call], _POLL_SECONDS).done:
            if stop.is_set():
                return
            read(0)
        lane.is_working = False
        if (outcome := call.result()) is None:
            metrics.committed(len(records))
        elif share in member.work:
            letters = [dead_letter(*each, dead_letters, record_limit) for each in outcome.rejected]
            offset = OffsetAndMetadata(end if outcome.offset is None else outcome.offset, outcome.note)
            if member.commit(share, [[*outcome.outputs, *letters]], {lane.partition: offset}):
                metrics.committed(len(records), len(letters), [time.time() - each.timestamp / 1000 for each in records])

    member = Member(clients, Subscription(group, job.source, group, record_limit), Monitor(metrics), take_up, mend)
    with closing(member):
        while not stop.is_set():
            read(0 if any(lane.waiting for lane in member.work.values()) else _POLL_SECONDS)
            for share, lane in member.work.items():
                is_due = lane.waiting or time.monotonic() - lane.called_at > _IDLE_CALL_SECONDS
                if is_due and member.can_commit and share in member.work and not stop.is_set():
                    take_turn(share, lane)
