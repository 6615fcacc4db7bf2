"""A share's model, and the records that publish its results and keep it in the state topic."""

import logging
import time
from collections.abc import Sequence
from contextlib import closing
from operator import attrgetter
from typing import NamedTuple

from kafka import OffsetAndMetadata, TopicPartition
from msgspec.structs import replace

from tracker.api import Outcome, Tracker
from tracker.commands import AddWatch, Command, Erase
from tracker.config import Config
from tracker.kafka.clients import Clients
from tracker.kafka.membership import Share
from tracker.kafka.reading import KafkaRecord
from tracker.kafka.state import FORMAT, OFFSET_NOTE, WAY_OUT, Head, Saved, StateReader, StateWriter
from tracker.kafka.writer import Message
from tracker.records import Text, Update
from tracker.service.state import journal, progress
from tracker.service.state.announced import events_since
from tracker.service.state.draft import Draft
from tracker.service.state.restore import (
    NEXT_TOPIC_IDS,
    Restored,
    open_snapshot,
    pending_commands,
    reserve_topic_ids,
    restore,
)
from tracker.service.state.tombstones import Tombstones
from tracker.service.state.topics import assignment_messages, event_messages
from tracker.storage.checkpoint import CheckpointError

log = logging.getLogger(__name__)

# A restore repeats the engine's work on the journal, so this bounds the time that it takes.
_JOURNAL_SECONDS = 2.5
_JOURNAL_BYTES = 128 << 20  # unpacked
# Above this size of a snapshot, both limits grow with it, or the daemon would do little but write snapshots.
_LARGE_SNAPSHOT = 100 << 20
# What a batch costs for each of its streams, in texts. A restore, with its large batches, is spared that.
_BATCH_OVERHEAD = 10
_SNAPSHOT_THREADS = 2  # for one that is written at once, while no text is read
_SAVED_SETTINGS = attrgetter("model", "text", "watches")


class Transaction:
    """What is committed together. The events are written first: they announce the topics that the rest name."""

    def __init__(self) -> None:
        self.events: list[Message] = []
        self.rest: list[Message] = []


class Settled(NamedTuple):
    """A share as of its last commit, for other threads."""

    head: Head
    tombstones: Tombstones
    positions: dict[str, int] | None  # of its streams; None in another daemon's share


class StoredModel:
    """Making it restores the model. Its methods add to a transaction, which must then be committed."""

    def __init__(self, config: Config, clients: Clients, share: Share, shares: int, analyzer: str) -> None:
        self._config = config.kafka
        started = time.monotonic()
        with closing(StateReader(clients)) as reader:
            origin, saved = reader.origin(share.number), _read(config, share, shares, reader)
        if saved and saved.snapshot:
            restored = restore(saved, config, origin, analyzer)
            log.info(
                "Restored %d stream(s) from a snapshot of %d kB and %d journalled texts in %.1f s",
                *(len(restored.tracker.streams), len(saved.snapshot) // 1000),
                *(restored.texts, time.monotonic() - started),
            )
        else:
            restored = Restored(Tracker(config))
            log.info("%s %s: starting a new model", origin, "was reset" if saved else "is empty")
        head = saved.head if saved else Head(group=self._config.group_id, shares=shares, input="")
        is_upgrade = head.format != FORMAT
        self.tracker, self.diverged = restored.tracker, bool(restored.divergence) and not is_upgrade
        self._commands = pending_commands(saved, origin) if saved else {}
        self._next_topic_ids = saved.next_topic_ids if saved else {}

        self.tombstones = Tombstones.from_bytes(saved.tombstones if saved else b"")

        reconfigured = _SAVED_SETTINGS(self.tracker.config) != _SAVED_SETTINGS(config)
        self._corrections = Update([], [])
        if restored.divergence:
            self._corrections = restored.divergence.corrections(self.tracker, events_since(clients, head.snapshot_at))
            _log_corrections(self._corrections, is_upgrade)
        if reconfigured:
            self.tracker.reconfigure(config)
        renumbered = reserve_topic_ids(self.tracker, self._next_topic_ids)
        # The journal can only follow a snapshot of this very model.
        self._is_unsaved = not (saved and saved.snapshot) or is_upgrade or self.diverged or reconfigured or renumbered

        progress.resume(head, share, clients)
        self._reads_all = share.reads_all
        head.format, head.analyzer = FORMAT, analyzer
        self._state = StateWriter(self._config.topics.state, share.number, head, share.writer.record_limit)
        self._journal_seconds, self._journal_bytes = restored.seconds, restored.journal_bytes
        self._snapshot_bytes = len(saved.snapshot) if saved else 0
        self._draft: Draft | None = None
        self.settle()

    def settle(self) -> None:
        """Note that all which the model has read is committed."""
        head = replace(self._state.head, offsets=dict(self._state.head.offsets))
        self.settled = Settled(
            head, self.tombstones, {name: each.position for name, each in self.tracker.streams.items()}
        )

    @property
    def has_journal(self) -> bool:
        return self._journal_bytes > 0

    @property
    def is_drafting(self) -> bool:
        return self._draft is not None

    def draft_records(self) -> list[Message]:
        """For a transaction of their own, which may be committed while the model reads texts."""
        return self._draft.next_records() if self._draft else []

    def is_unread(self, record: KafkaRecord) -> bool:
        """For the analyze-workers' records, in their order. It notes each as read."""
        return progress.advance(self._state.head, record)

    def upkeep(self, stopping: bool = False) -> Transaction | None:
        """What is due before further texts: a snapshot or a step towards one, and operators' commands."""
        transaction = Transaction()
        is_due = self._draft is not None or self._needs_snapshot
        if self._is_unsaved or (stopping and self.has_journal) or (is_due and not self.has_journal):
            self._snapshot(transaction)
        elif not (is_due and self._work_on_draft(transaction)) and not self._commands:
            return None
        for key, command in self._commands.items():
            log.info("Carrying out an operator's command: %r", command)
            self.record(command, journal.apply(self.tracker, command), transaction)
            transaction.rest.append(self._state.record(key))
        self._commands = {}
        return transaction

    def carry_out(self, command: Command, archived: Sequence[Text], transaction: Transaction) -> Outcome:
        """A `UserError` leaves all as it was."""
        started, streams = time.monotonic(), len(self.tracker.streams)
        outcome = self.tracker.apply(command, archived)
        if isinstance(command, Erase):
            self.tombstones, self._is_unsaved = self.tombstones.after(command, outcome.erased, self._state.head), True
            self._publish(outcome, transaction)
            self._snapshot(transaction)
        elif outcome.events or streams != len(self.tracker.streams):
            phrases = self.tracker.embedder.phrases(command.examples) if isinstance(command, AddWatch) else {}
            self.record(journal.Given(command, phrases), outcome, transaction)
            self._journal_seconds += time.monotonic() - started
        return outcome

    def record(self, given: journal.Input, update: Update, transaction: Transaction, seconds: float = 0.0) -> None:
        """Publish the update, and journal the input that the model took `seconds` for."""
        entry, size = journal.entry(given)
        self._state.head.digest = journal.digest(update, self._state.head.digest)
        self._journal_bytes += size
        if isinstance(given, journal.Texts):
            count, streams = len(given.texts), len({text.stream for text in given.texts})
            seconds *= count / (count + _BATCH_OVERHEAD * streams)
            self._journal_seconds += seconds
        if self._draft and not self._draft.follow(given, update, seconds):
            self._draft, self._is_unsaved = None, True
        self._publish(update, transaction)
        transaction.rest += self._state.journal(entry)

    def finish(self, transaction: Transaction, offsets: dict[TopicPartition, OffsetAndMetadata]) -> None:
        head = self._state.head
        head.offsets |= {partition.partition: at.offset for partition, at in offsets.items()}
        if not head.began and self._config.start != "earliest" and not self._reads_all:
            head.began = dict(head.offsets)
        transaction.rest.append(self._state.ending())

    @property
    def _needs_snapshot(self) -> bool:
        fullness = max(self._journal_seconds / _JOURNAL_SECONDS, self._journal_bytes / _JOURNAL_BYTES)
        too_long = fullness > max(1, self._snapshot_bytes / _LARGE_SNAPSHOT)
        too_old = abs(time.time() - self._state.head.snapshot_at) > self._config.snapshot_interval.seconds
        return too_long or too_old

    def _work_on_draft(self, transaction: Transaction) -> bool:
        """One short step. Whether there is something to commit."""
        if not self._draft:
            self._draft = Draft(self.tracker)
            transaction.rest += self._state.without_draft()  # an earlier daemon's
        draft = self._draft
        has_more_chunks = draft.collect(self._state.draft)
        if draft.can_take:
            draft.take(self._next_topic_ids)
        else:
            transaction.rest += draft.next_records()
        if draft.is_whole:
            self._replace_snapshot(draft, transaction)
        return has_more_chunks or bool(transaction.rest)

    def _snapshot(self, transaction: Transaction) -> None:
        """At once. If nothing has changed, the head alone is written again, so that the broker compacts the rest."""
        self._publish(self._corrections, transaction)
        self._corrections = Update([], [])
        if self._is_unsaved or self.has_journal:
            transaction.rest += self._state.without_draft()
            self._replace_snapshot(Draft(self.tracker), transaction)
        self._state.head.snapshot_at = time.time()

    def _replace_snapshot(self, draft: Draft, transaction: Transaction) -> None:
        """The last part has the streams that the draft has not taken."""
        extras, state = {NEXT_TOPIC_IDS: self._next_topic_ids | draft.next_topic_ids}, self._state
        last_part = self.tracker.checkpoint(extras, draft.taken).to_bytes(_SNAPSHOT_THREADS)
        transaction.rest += [*state.snapshot(last_part), state.topic_ids(self._next_topic_ids)]
        transaction.rest += state.tombstones(self.tombstones.to_bytes(), self.tombstones.last_at)
        transaction.rest += state.journal(b"".join(draft.arrears.entries))
        state.head.digest, state.head.snapshot_at = draft.arrears.digest, draft.began_at
        self._journal_seconds, self._journal_bytes = draft.arrears.seconds, draft.arrears.size
        self._draft, self._is_unsaved, self._snapshot_bytes = None, False, draft.size + len(last_part)

    def _publish(self, update: Update, transaction: Transaction) -> None:
        transaction.events += event_messages(update.events, self._config.topics.events)
        transaction.rest += assignment_messages(update.assignments, self._config.topics.assignments)
        has_new_ids = False
        for data in (event.data for event in update.events):
            if data.topic >= self._next_topic_ids.get(data.stream, 1):
                self._next_topic_ids[data.stream], has_new_ids = data.topic + 1, True
        if has_new_ids:
            transaction.rest.append(self._state.topic_ids(self._next_topic_ids))


def refuse_unfit_state(config: Config, clients: Clients, shares: int, analyzer: str) -> None:
    """At the start, so that an instance that could never take over does not pass for a standby."""
    with closing(StateReader(clients)) as reader:
        head = reader.head(0)
        _require_ours(config, head, shares, reader.origin(0))
        if head and head.analyzer not in ("", analyzer) and (saved := reader.read(0)) and saved.snapshot:
            open_snapshot(saved, config, reader.origin(0), analyzer)


def _log_corrections(corrections: Update, is_upgrade: bool) -> None:
    kinds = [event.kind for event in corrections.events]
    outcome = (
        "Topics born since the snapshot go on under new ids: "
        f"{kinds.count('emerged')} are announced, and {kinds.count('retired')} ids are retired"
    )
    if is_upgrade:
        log.info("Upgrading: the earlier version left texts in its journal, which were read again. %s", outcome)
    else:
        log.error("MODEL DIVERGED: the journal gives another model than the one that was published. %s", outcome)


def _read(config: Config, share: Share, shares: int, reader: StateReader) -> Saved | None:
    if share.number:
        # A partition that was added has no state of its own to show that the streams have moved.
        _require_ours(config, reader.head(0), shares, reader.origin(0))
    origin, saved = reader.origin(share.number), reader.read(share.number)
    _require_ours(config, saved.head if saved else None, shares, origin)
    if not saved and any(offset.metadata == OFFSET_NOTE for offset in share.committed.values()):
        raise CheckpointError(
            f"{origin} is missing, though the group {config.kafka.group_id} has saved one. "
            f"Was the topic deleted, or kafka.topics.state changed? {WAY_OUT}"
        )
    return saved


def _require_ours(config: Config, head: Head | None, shares: int, origin: str) -> None:
    if head and head.group != config.kafka.group_id:
        raise CheckpointError(
            f"{origin} belongs to the group {head.group}, not {config.kafka.group_id}. Set kafka.group_id back, "
            "name another topic in kafka.topics.state, or take it over with `tracker state export` and `import`."
        )
    if head and head.shares != shares:
        raise CheckpointError(
            f"{origin} has its streams spread over {head.shares} partition(s), and now there would be {shares}: "
            "kafka.keyed_by_stream or the number of partitions has changed. "
            "Spread them anew with `tracker state export FILE` and then `tracker state import FILE`."
        )
