"""`state import` and `state reset`: another model takes the saved one's place, and no topic id changes its meaning."""

from contextlib import ExitStack, closing, suppress
from itertools import chain
from typing import Any

from tracker.api import Tracker
from tracker.config import Config
from tracker.errors import UserError
from tracker.kafka.clients import Clients
from tracker.kafka.deadlines import Timed
from tracker.kafka.offsets import committed_offsets
from tracker.kafka.state import Head, Place, Remains, StateReader, StateWriter
from tracker.kafka.topics import describe
from tracker.kafka.writer import Transactions, partition_of
from tracker.records import Event
from tracker.service.preparing import Preparer
from tracker.service.state.announced import Announced, Key, by_key, events_since, live_topics
from tracker.service.state.restore import NEXT_TOPIC_IDS, open_snapshot
from tracker.service.state.tombstones import Tombstones
from tracker.service.state.topics import create_daemon_topics, event_messages
from tracker.storage.checkpoint import Checkpoint, CheckpointError

_Births = dict[Key, object]

ERASED_AT = "erased_at"  # in an export's extras: the time of the last erasure that it has had


def provenance(admin: Timed, events_topic: str) -> dict[str, Any]:
    """An export's extras: where its topics were announced. Two clusters may have a topic of one name."""
    topic = describe(admin, events_topic)
    return {"announced_on": events_topic, "announced_on_id": topic.id if topic else ""}


class Replacement:
    """What is saved now may be damaged."""

    def __init__(
        self, config: Config, clients: Clients, admin: Timed, reader: StateReader, checkpoint: Checkpoint | None
    ) -> None:
        self._config, self._clients, self._admin, self._reader = config, clients, admin, reader
        self._topics, self._extras = config.kafka.topics, checkpoint.extras if checkpoint else {}
        if checkpoint:
            checkpoint.require_same_words(config.text, Preparer(config).version)
        self._model = checkpoint and Tracker.from_checkpoint(checkpoint, config)
        _, self._shares, self._record_limit = create_daemon_topics(clients)

    def write(self, numbers: range, *, announce: bool, rewind: bool) -> dict[str, int]:
        """Gives by how much each stream's topic ids were raised."""
        with ExitStack() as stack:
            # Fence first, as a daemon does: a dead one's open transaction would hide the end of its partition.
            writers = [stack.enter_context(closing(self._writer(number))) for number in numbers]
            remains = [self._reader.salvage(number) for number in numbers]
            next_ids = dict(sorted(chain.from_iterable(each.next_topic_ids.items() for each in remains)))
            self._erase_again(tombstones := _salvaged(remains))
            shifts, events = self._take_over_ids(numbers, next_ids, announce)
            homes = _homes(list(next_ids), remains, self._shares)
            if rewind:
                self._forget_offsets()
            for number, writer in enumerate(writers):
                head = self._head(number, [] if rewind else [each.head for each in remains if each.head])
                state = StateWriter(self._topics.state, number, head, self._record_limit)
                messages = [state.record(key) for key in remains[number].keys if key]
                ours = {name: next_id for name, next_id in next_ids.items() if homes[name] == number}
                if number < self._shares:
                    if self._model:
                        part = Tracker(self._model.config)
                        part.adopt(self._model, [name for name in self._model.streams if name in ours])
                        messages += state.snapshot(part.checkpoint({NEXT_TOPIC_IDS: ours}).to_bytes())
                    messages += state.tombstones(tombstones.to_bytes(), tombstones.last_at)
                    messages += [state.topic_ids(ours), state.ending()]
                its_events = [event for event in events if event.data.stream in ours]
                writer.commit([event_messages(its_events, self._topics.events), messages], {}, None)
        return shifts

    def _writer(self, number: int) -> Transactions:
        return Transactions(self._clients, self._record_limit, f"{self._topics.state}-{number}")

    def _erase_again(self, tombstones: Tombstones) -> None:
        """Or a backup would bring back what has been erased since."""
        if model := self._model:
            for stream in model.streams:
                for command in tombstones.commands_since(self._extras.get(ERASED_AT, 0), stream):
                    model.apply(command)

    def _take_over_ids(
        self, numbers: range, next_ids: dict[str, int], announce: bool
    ) -> tuple[dict[str, int], list[Event]]:
        """Raise the new model's ids and `next_ids`. Gives the shifts, and the events that tell of the change."""
        announced, births, is_whole = self._announced(numbers, self._own_streams(next_ids))
        for name, topic in announced.latest:
            next_ids[name] = max(next_ids.get(name, 1), topic + 1)
        if not (model := self._model):
            return {}, announced.retirements((), "reset")
        is_ours = self._was_exported_here(model, births)
        shifts = {name: next_ids[name] - 1 for name in model.streams if not is_ours and next_ids.get(name, 1) > 1}
        for name, stream in model.streams.items():
            stream.shift_topic_ids(shifts.get(name, 0))
            next_ids[name] = max(next_ids.get(name, 1), stream.next_topic_id)
        live = by_key(live_topics(model, "revived" if is_ours else "emerged", "imported"))
        # Of a damaged state's topics, those that no event tells of any more are taken to be live.
        in_question = [key for key in live if is_whole or not is_ours or key in announced.latest]
        news = [live[key] for key in in_question if announce and not announced.is_live(key)]
        return shifts, announced.retirements(live, "imported") + news

    def _own_streams(self, next_ids: dict[str, int]) -> set[str] | None:
        """Another deployment may write to the same events topic. None, for all, where our state has been lost."""
        kafka = self._config.kafka
        if not next_ids and committed_offsets(self._admin, kafka.group_id, kafka.daemon_input, ""):
            return None
        return {*next_ids, *(self._model.streams if self._model else ())}

    def _announced(self, numbers: range, streams: set[str] | None) -> tuple[Announced, _Births, bool]:
        """Also how the saved topics began, and whether the saved models could be read."""
        announced, births, times = Announced(), _Births(), []
        for number in numbers:
            try:
                if not (saved := self._reader.read(number)):
                    continue
                if saved.snapshot:
                    snapshot, then = open_snapshot(saved, self._config, self._reader.origin(number))
                    announced.start_from(snapshot, then, saved.next_topic_ids)
                    births |= _births(snapshot)
                times.append(saved.head.snapshot_at or saved.head.saved_at)
            except CheckpointError:
                times.append(0.0)
        since = min(times, default=0.0)
        announced.follow(events_since(self._clients, since), streams)
        return announced, births, since > 0

    def _was_exported_here(self, model: Tracker, saved_births: _Births) -> bool:
        here = provenance(self._admin, self._topics.events)
        if self._extras.get("announced_on") != here["announced_on"]:
            return False
        if (topic_id := self._extras.get("announced_on_id")) and here["announced_on_id"]:
            return bool(topic_id == here["announced_on_id"])
        # With the name alone, the topics that both models have must be the same ones.
        births = _births(model)
        common = births.keys() & saved_births.keys()
        return bool(common) and all(births[key] == saved_births[key] for key in common)

    def _forget_offsets(self) -> None:
        group = self._config.kafka.group_id
        result = self._admin.delete_groups([group])[group]
        if result not in ("OK", "GroupIdNotFoundError"):
            raise UserError(f"Can't forget the offsets of the group {group}: {result}. Nothing was changed.")

    def _head(self, number: int, earlier: list[Head]) -> Head:
        """It goes on where the earlier heads stopped, however many there were."""

        def joined(places: list[Place]) -> Place:
            offsets = dict(chain.from_iterable(place.offsets.items() for place in places))
            # A partition that was added is read whole, whatever kafka.start says.
            offsets = offsets and dict.fromkeys(range(self._shares), 0) | offsets
            ours = {at: offset for at, offset in offsets.items() if self._shares == 1 or at == number}
            return Place(places[0].topic_id if places else "", ours)

        topic = earlier[0].input if earlier else self._config.kafka.daemon_input
        place = joined([Place(head.input_id, head.offsets) for head in earlier if head.input == topic])
        texts = [head.texts for head in earlier if head.texts]
        return Head(
            group=self._config.kafka.group_id,
            shares=self._shares,
            input=topic,
            input_id=place.topic_id,
            offsets=place.offsets,
            began={at: offset for head in earlier if head.input == topic for at, offset in head.began.items()},
            texts=joined(texts) if texts else None,
        )


def _salvaged(remains: list[Remains]) -> Tombstones:
    """Erasures outlast the model, or reading the texts again would undo them."""
    readable = []
    for each in remains:
        with suppress(CheckpointError):
            Tombstones.from_bytes(each.tombstones)
            readable.append(each.tombstones)
    return Tombstones.from_bytes(*readable)


def _births(tracker: Tracker) -> _Births:
    return {
        (each.stream, each.id): (each.lifetime.first_position, each.lifetime.first_time) for each in tracker.topics()
    }


def _homes(streams: list[str], remains: list[Remains], shares: int) -> dict[str, int]:
    """Each stream's partition: where it has been coming in, or else where `send` and Kafka's Java client put it."""
    homes = {name: partition_of(name.encode(), shares) for name in streams}
    for number, each in enumerate(remains):
        if each.head and each.head.shares == shares:
            homes |= dict.fromkeys(each.next_topic_ids, number)
    return homes
