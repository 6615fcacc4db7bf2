"""A model from its snapshot and journal, and what to publish if it is not the model that subscribers know."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import zstandard
from msgspec.structs import replace

from tracker.api import Tracker
from tracker.config import Config
from tracker.kafka.state import FORMAT, WAY_OUT, Saved
from tracker.records import Event, Update
from tracker.service.state import journal
from tracker.service.state.announced import Announced, by_key, live_topics
from tracker.storage.checkpoint import Checkpoint, CheckpointError

# In a snapshot's extras: each stream's next topic id when it was taken.
NEXT_TOPIC_IDS = "next_topic_ids"


class Divergence(NamedTuple):
    """The journal gave another model than it did at first. That model's new topics have ids that are still unused."""

    announced: Announced
    replayed: Update
    next_topic_ids: dict[str, int]

    def corrections(self, tracker: Tracker, published: Iterable[Event]) -> Update:
        """`published` are the events since the snapshot. After these too, subscribers know `tracker`'s topics."""

        def is_new(stream: str, topic: int | None) -> bool:
            return topic is not None and topic >= self.next_topic_ids.get(stream, 0)

        self.announced.follow(published, self.next_topic_ids)
        live = by_key(live_topics(tracker, "revived", "restored"))
        events = [event for key, event in live.items() if not is_new(*key) and not self.announced.is_live(key)]
        events += [event for event in self.replayed.events if is_new(event.data.stream, event.data.topic)]
        events += self.announced.retirements(live, "restored")
        last = {(each.stream, each.id): each for each in self.replayed.assignments}
        moved = [replace(each, status="adopted") for each in last.values() if is_new(each.stream, each.topic)]
        return Update(events, moved)


class Restored(NamedTuple):
    tracker: Tracker
    texts: int = 0  # in the journal
    journal_bytes: int = 0  # unpacked
    seconds: float = 0.0  # for the journal
    divergence: Divergence | None = None


def open_snapshot(
    saved: Saved, config: Config, origin: str, analyzer: str | None = None
) -> tuple[Tracker, dict[str, int]]:
    """The model under its saved settings, and its next topic ids. With `analyzer`, refuse one made by another."""
    try:
        checkpoint = Checkpoint.from_parts(saved.snapshot, origin)
        if analyzer is not None:
            checkpoint.require_same_words(config.text, analyzer)
        return Tracker.from_checkpoint(checkpoint, config), checkpoint.extras.get(NEXT_TOPIC_IDS, {})
    except CheckpointError as error:
        raise CheckpointError(f"{error}\n{WAY_OUT}") from None


def restore(saved: Saved, config: Config, origin: str, analyzer: str | None = None) -> Restored:
    """The model as of the last commit."""
    # An earlier format's journal was written by another engine, and has another kind of digest.
    if saved.head.format == FORMAT or not saved.journal:
        restored, update = _replay(open_snapshot(saved, config, origin, analyzer)[0], saved, origin)
        if journal.digest(update, (0, 0)) == saved.head.digest:
            return restored
        del restored, update  # two models need not fit in memory

    tracker, then = open_snapshot(saved, config, origin, analyzer)
    announced = Announced()
    announced.start_from(tracker, then, saved.next_topic_ids)
    reserve_topic_ids(tracker, saved.next_topic_ids)
    restored, update = _replay(tracker, saved, origin)
    return restored._replace(divergence=Divergence(announced, update, dict(saved.next_topic_ids)))


def reserve_topic_ids(tracker: Tracker, next_topic_ids: dict[str, int]) -> bool:
    """Whether that changed the model."""
    changes = [tracker.reserve_topic_ids(stream, next_id) for stream, next_id in next_topic_ids.items()]
    return any(changes)


def pending_commands(saved: Saved, origin: str) -> dict[bytes, journal.Command]:
    try:
        return {key: msgspec.json.decode(value, type=journal.Command) for key, value in saved.commands.items()}
    except msgspec.DecodeError as error:
        raise _unreadable(origin, error) from None


def _replay(tracker: Tracker, saved: Saved, origin: str) -> tuple[Restored, Update]:
    whole, texts, total, started = Update([], []), 0, 0, time.monotonic()
    try:
        for given, size in journal.inputs(saved.journal, saved.head.format):
            update = journal.apply(tracker, given)
            whole.events += update.events
            whole.assignments += update.assignments
            texts += len(given.texts) if isinstance(given, journal.Texts | journal.Arrears) else 0
            total += size
    except (msgspec.DecodeError, zstandard.ZstdError) as error:
        raise _unreadable(origin, error) from None
    return Restored(tracker, texts, total, time.monotonic() - started), whole


def _unreadable(origin: str, error: Exception) -> CheckpointError:
    return CheckpointError(f"{origin} has an input that this version can't read ({error}). Run the one that wrote it.")
