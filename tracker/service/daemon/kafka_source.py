"""The daemon's source on Kafka: results, state and offsets commit in one transaction."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from functools import partial
from threading import Event
from typing import NamedTuple, TypeVar

from kafka import OffsetAndMetadata, TopicPartition
from prometheus_client import Counter

from tracker.api import Outcome, Tracker
from tracker.archive.keeper import Keeper
from tracker.archive.store import Archive
from tracker.commands import Command, Receipt
from tracker.config import Config
from tracker.errors import RecordError, UnavailableError
from tracker.kafka.clients import Clients
from tracker.kafka.dead_letters import dead_letter
from tracker.kafka.membership import FETCH_BYTES, Member, Share, Subscription
from tracker.kafka.reading import KafkaRecord
from tracker.kafka.state import OFFSET_NOTE
from tracker.kafka.topics import describe, warn_of_single_copies
from tracker.records import Text, Update
from tracker.service.daemon.archivist import Archivist
from tracker.service.daemon.backlog import Backlog, Item
from tracker.service.daemon.deliveries import Loop
from tracker.service.daemon.desk import Desk, Order, unconfirmed
from tracker.service.daemon.loop import Turn, run_daemon
from tracker.service.daemon.orders import Orders, shares_for
from tracker.service.daemon.stream_keys import is_keyed_by
from tracker.service.first_run import get_ready
from tracker.service.intake import AnalyzedIntake, Intake
from tracker.service.monitor import Monitor
from tracker.service.preparing import Preparer
from tracker.service.state.journal import Texts
from tracker.service.state.stored_model import Settled, StoredModel, Transaction, refuse_unfit_state
from tracker.service.state.topics import create_daemon_topics, create_outputs
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

# Over all partitions. The end of a fetch ends a batch, and many streams need full batches to be fast.
INPUT_FETCH_BYTES = 16 << 20
_POLL_SECONDS, _DRAFTING_SECONDS = 0.2, 0.01
_GATHER_SECONDS = 0.04  # between transactions when there is no backlog: each costs the broker six requests
_PREPARED_BATCH = 200  # tagging or embedding a full batch of articles would outlast the liveness probe
_MIN_READ_AHEAD = 200  # records of each partition
# An idle share commits its offsets this often. That shows whether it was fenced, as by an operator's command.
_IDLE_COMMIT_SECONDS = 10.0


Part = TypeVar("Part")


class _Work:
    def __init__(self, model: StoredModel, backlog: Backlog) -> None:
        self.model, self.backlog, self.committed_at = model, backlog, time.monotonic()


class _InFlight(NamedTuple):
    """The batch that is with the engine."""

    share: Share
    items: list[Item]
    rejected: dict[int, str]  # the reasons, by place in `items`
    started: float


class _StoppedWaitingError(Exception):
    """Records were fetched that are in no backlog, so nothing more may be committed."""


class KafkaSource:
    def __init__(self, config: Config, metrics: Metrics, stop: Event) -> None:
        self._stop = stop
        kafka, topics = config.kafka, config.kafka.topics
        self._config, self._metrics, self._health = config, metrics, metrics.health
        self._divergences = Counter(
            "tracker_divergences", "Restores that gave another model than the published one.", registry=metrics.registry
        )
        self._clients = clients = Clients(kafka)
        partitions, self._shares, record_limit = clients.at_start(lambda: create_daemon_topics(clients))
        clients.at_start(lambda: warn_of_single_copies(clients, [topics.state, topics.events, kafka.daemon_input]))
        get_ready()  # before joining, so that a standby takes over without compiling
        self._preparer = Preparer(config)
        if not kafka.analyzed:
            self._preparer.load_tagger()
        self._intake = AnalyzedIntake(self._preparer.version) if kafka.analyzed else Intake(config, self._pause)
        clients.at_start(lambda: refuse_unfit_state(config, clients, self._shares, self._preparer.version))
        subscription = Subscription(
            group=kafka.group_id,
            topic=kafka.daemon_input,
            transactional_prefix=topics.state,
            record_limit=record_limit,
            all_or_nothing=not kafka.keyed_by_stream,
            fetch_bytes=max(FETCH_BYTES, INPUT_FETCH_BYTES // partitions),
        )
        self._member = Member(
            clients, subscription, Monitor(metrics), self._take_up, lambda: create_outputs(clients, self._shares)
        )
        self._is_busy, self._taken_at, self._is_idle = False, 0.0, Event()

    def attach(self, stack: ExitStack) -> tuple[Keeper, Orders]:
        """Start what runs beside the loop: the archive, and the way in for commands."""
        config, clients = self._config, self._clients
        with clients.explained(), clients.admin() as admin:
            state = describe(admin, config.kafka.topics.state)
        # Another cluster may have a group of the same name, with other topics under the same ids.
        keeper = stack.enter_context(Keeper(config, f"{config.kafka.group_id}-{state.id if state else ''}"))
        loop = Loop(self._settled, self._is_idle, self._shares, self._preparer.version)
        archivist = stack.enter_context(Archivist(config, keeper, loop, self._metrics.registry))
        self._desk = Desk(keeper)
        return keeper, Orders(clients, self._desk, archivist, self._models, self._has_read)

    def trackers(self) -> list[Tracker]:
        return [work.model.tracker for work in self._member.work.values()]

    def poll(self) -> Iterator[Turn]:
        member = self._member
        if not self._is_busy:
            self._is_idle.set()
            time.sleep(max(0, self._taken_at + _GATHER_SECONDS - time.monotonic()))
        self._fetch(0 if self._is_busy else _DRAFTING_SECONDS if self._is_drafting else _POLL_SECONDS)
        self._is_busy = not member.can_commit
        if member.can_commit:
            yield from self._turns()
        for order in self._desk.due() if member.can_commit else ():
            with order.refusable():
                order.outcome.set_result(self._carry_out(order))

    def commit(self, turn: Turn, update: Update) -> bool:
        share, items, rejected, started = self._in_flight
        seconds = time.monotonic() - started
        while share in self._member.work and not self._member.can_commit:  # reading ahead has met a rebalance
            self._pause(0)
            self._fetch(0)
        if share not in self._member.work:
            return False
        transaction, topic = Transaction(), self._config.kafka.topics.dead_letters
        if turn.texts:
            self._member.work[share].model.record(Texts(turn.texts), update, transaction, seconds)
        for place, reason in sorted(rejected.items()):
            transaction.rest.append(dead_letter(items[place][0], reason, topic, share.writer.record_limit))
        return self._commit(share, transaction)

    def save(self) -> None:
        """Before a stop, so that the next start replays nothing and the journal's texts go."""
        for share in self._member.work:
            if share in self._member.work and self._member.can_commit and self._health.state != "broker_lost":
                self._keep_up(share, stopping=True)

    def close(self) -> None:
        self._member.close()

    @property
    def _is_drafting(self) -> bool:
        return any(work.model.is_drafting for work in self._member.work.values())

    def _fetch(self, wait: float) -> None:
        records = self._member.poll(wait, self._batch_size())
        self._is_idle.clear()
        for share, work in self._member.work.items():
            if partitions := records.keys() & work.backlog.queues.keys():
                for partition in partitions:
                    work.backlog.add(partition, records[partition])
                if self._member.can_commit:
                    self._pace(share, work.backlog)

    def _pace(self, share: Share, backlog: Backlog) -> None:
        read_ahead = max(_MIN_READ_AHEAD, 2 * self._batch_size() // len(share.partitions))
        for partition, queue in backlog.queues.items():
            self._member.pace(partition, len(queue) >= read_ahead, backlog.bytes_of(partition))

    def _meanwhile(self, share: Share, model: StoredModel) -> None:
        """While the model reads a batch of a backlog."""
        while records := model.draft_records():
            if not self._member.commit(share, [records], {}):
                return
        self._fetch(0)

    def _models(self) -> dict[Share, StoredModel]:
        return {share: work.model for share, work in self._member.work.items()}

    def _settled(self) -> dict[int, Settled]:
        return {share.number: model.settled for share, model in self._models().items()}

    def _has_read(self, ends: Mapping[TopicPartition, int]) -> bool:
        queues = (each for work in self._member.work.values() for each in work.backlog.queues.items())
        return all(
            (queue[0][0].offset if queue else self._member.position(partition)) >= ends.get(partition, 0)
            for partition, queue in queues
        )

    def _carry_out(self, order: Order) -> Outcome:
        whole, models = Outcome([], []), self._models()
        for share in shares_for(order.command, models, self._shares):
            if share not in self._member.work or not self._keep_up(share):
                raise unconfirmed()
            outcome = models[share].carry_out(order.command, order.archived, transaction := Transaction())
            if not self._commit(share, transaction):
                raise unconfirmed()
            self._metrics.published(outcome)
            self._metrics.settled(models[share].tracker)
            whole.events += outcome.events
            whole.erased += outcome.erased
        return whole

    def _turns(self) -> Iterator[Turn]:
        """One for each share that has texts, after its upkeep."""
        member, batch_size = self._member, self._batch_size()
        for share, work in member.work.items():
            if share not in member.work or not member.can_commit or self._stop.is_set() or not self._keep_up(share):
                continue
            backlog = work.backlog
            member.caught_up(partition for partition, queue in backlog.queues.items() if not queue)
            items = backlog.take(batch_size, {partition: member.unread(partition) for partition in share.partitions})
            self._pace(share, backlog)
            if items:
                self._is_busy |= len(backlog) > 0 or len(items) == batch_size
                self._taken_at = time.monotonic()
                yield self._turn(share, work.model, items)
            elif time.monotonic() - work.committed_at > _IDLE_COMMIT_SECONDS and member.sees_kafka:
                self._commit(share, None)

    def _keep_up(self, share: Share, stopping: bool = False) -> bool:
        model = self._member.work[share].model
        if transaction := model.upkeep(stopping):
            if not self._commit(share, transaction):
                return False
            self._metrics.settled(model.tracker)
        return True

    def _take_up(self, share: Share) -> _Work:
        shares = max(self._shares, share.number + 1)
        model = StoredModel(self._config, self._clients, share, shares, self._preparer.version)
        self._metrics.settled(model.tracker)
        self._divergences.inc(model.diverged)
        read = self._keyed_text if self._shares > 1 else self._intake.text
        return _Work(model, Backlog(share.partitions, read))

    def _pause(self, seconds: float) -> None:
        """A restart would not bring the Schema Registry back, so the daemon stays live."""
        self._health.beat()
        if self._stop.wait(seconds):
            raise _StoppedWaitingError

    def _keyed_text(self, record: KafkaRecord) -> Text:
        text = self._intake.text(record)
        # Else the stream would get a model on each partition.
        if not is_keyed_by(record.key, text.stream):
            raise RecordError("kafka.keyed_by_stream is set, but the record's key is not its text's stream")
        return text

    def _batch_size(self) -> int:
        config = self._config
        prepares_here = self._preparer.is_costly and not self._intake.gives_selected_texts
        return min(config.kafka.batch_size, _PREPARED_BATCH) if prepares_here else config.kafka.batch_size

    def _turn(self, share: Share, model: StoredModel, items: list[Item]) -> Turn:
        if self._config.kafka.analyzed:
            items = [item for item in items if model.is_unread(item[0])]
        if (tombstones := model.tombstones).listed:  # after a rewind, erased texts come by again
            items = [
                (at, text)
                for at, text in items
                if isinstance(text, str) or not tombstones.covers(text, at, share.topic_id)
            ]
        rejected = {place: reason for place, (_, reason) in enumerate(items) if isinstance(reason, str)}
        texts = [text for _, text in items if not isinstance(text, str)]
        places = [place for place in range(len(items)) if place not in rejected] if rejected else range(len(items))

        def refuse(row: int, error: RecordError) -> None:
            rejected[places[row]] = str(error)

        self._preparer.prepare(texts)
        self._in_flight = _InFlight(share, items, rejected, time.monotonic())
        arrivals = [record.timestamp / 1000 for record, _ in items]
        meanwhile = partial(self._meanwhile, share, model) if self._is_busy else None
        return Turn(model.tracker, texts, arrivals, rejected, refuse, meanwhile)

    def _commit(self, share: Share, transaction: Transaction | None) -> bool:
        """Without a transaction, the offsets alone."""
        work = self._member.work[share]
        offsets: dict[TopicPartition, OffsetAndMetadata] = {
            partition: OffsetAndMetadata(queue[0][0].offset if queue else share.fetched[partition], OFFSET_NOTE)
            for partition, queue in work.backlog.queues.items()
        }
        if transaction:
            work.model.finish(transaction, offsets)
        work.committed_at = time.monotonic()
        if not self._member.commit(share, [transaction.events, transaction.rest] if transaction else [], offsets):
            return False
        if transaction:
            work.model.settle()
        return True


def _started(part: Part | None) -> Part:
    if part is None:
        raise UnavailableError("This daemon is still starting.")
    return part


def run_on_kafka(config: Config, stop: Event) -> Metrics:
    metrics, source, keeper, orders = Metrics(Health()), None, None, None
    Tracker(config)  # a standby too must refuse a bad watch at its start

    # The probes answer before the rest is there.
    def archive() -> Archive:
        return _started(keeper).archive()

    def submit(command: Command) -> Receipt:
        return _started(orders).submit(command)

    with ExitStack() as stack:
        texts = archive if config.archive.enabled else None
        stack.enter_context(serve(config.http, metrics, lambda: source.trackers() if source else [], texts, submit))
        source = stack.enter_context(closing(KafkaSource(config, metrics, stop)))
        keeper, orders = source.attach(stack)
        stack.enter_context(suppress(_StoppedWaitingError))
        run_daemon(source, metrics, stop)
        source.save()
    return metrics
