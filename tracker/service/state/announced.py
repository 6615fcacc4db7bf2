"""The topics that subscribers take to be live, and the events that bring them in line with another model."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec
from kafka import TopicPartition
from kafka.errors import TopicAuthorizationFailedError
from msgspec.structs import replace

from tracker.api import Tracker
from tracker.kafka.clients import Clients
from tracker.kafka.reading import records_between
from tracker.kafka.topics import describe
from tracker.records import EVENT_PREFIX, STATE_KINDS, Event, EventData, EventKind, Lifetime, event_source
from tracker.topics.reporting.bulletins import bulletin

log = logging.getLogger(__name__)

_CLOCK_SKEW = 600  # seconds between the instance that wrote a snapshot and the one that wrote the next events
_ENDINGS = ("retired", "merged")

Key = tuple[str, int]  # a stream and a topic


class Announced:
    """It starts from a snapshot, and follows the events that were published after it."""

    def __init__(self) -> None:
        self.latest: dict[Key, Event] = {}

    def start_from(self, snapshot: Tracker, then: Mapping[str, int], now: Mapping[str, int]) -> None:
        """`then` and `now` are each stream's next topic id. Those between count as live until an event says more."""
        for key, event in by_key(live_topics(snapshot, "retired", "known")).items():  # that kind has the lifetime
            self.latest[key] = replace(event, type=EVENT_PREFIX + "emerged")
        for name, next_id in now.items():
            stream = snapshot.streams.get(name)
            first, position = (stream.next_topic_id, stream.position) if stream else (1, 0)
            for topic in range(max(first, then.get(name, 1)), next_id):
                data = EventData(
                    stream=name, topic=topic, position=position, label="", keywords=[], examples=[], support=0
                )
                kind, source = EVENT_PREFIX + "emerged", event_source(name)
                self.latest[name, topic] = Event(specversion="1.0", id="", source=source, type=kind, data=data)

    def follow(self, events: Iterable[Event], streams: Collection[str] | None = None) -> None:
        for event in (event for event in events if streams is None or event.data.stream in streams):
            key = event.data.stream, event.data.topic
            if event.kind in STATE_KINDS:
                self.latest[key] = event
            elif last := self.latest.get(key):  # a retired topic may be regrouped, and stays retired
                changes = {name: getattr(event.data, name) for name in ("theme", "label", "name", "muted")}
                self.latest[key] = replace(last, data=replace(last.data, **changes))

    def is_live(self, key: Key) -> bool:
        return key in self.latest and self.latest[key].kind not in _ENDINGS

    def retirements(self, live: Collection[Key], cause: str) -> list[Event]:
        """For the topics that subscribers take to be live, and that aren't."""
        return [_retirement(last, cause) for key, last in self.latest.items() if self.is_live(key) and key not in live]


def live_topics(tracker: Tracker, kind: EventKind, cause: str) -> list[Event]:
    """An event for each, which raises no alarm."""
    events = []
    for stream in tracker.streams.values():
        status = stream.status()
        events += [bulletin(kind, topic, status, cause) for topic in stream.topics() if topic.state == "live"]
    return events


def by_key(events: Iterable[Event]) -> dict[Key, Event]:
    return {(event.data.stream, event.data.topic): event for event in events}


def events_since(clients: Clients, seconds: float) -> Iterator[Event]:
    """The committed events from about this epoch time on, as far as retention and this user's rights allow."""
    name, decode = clients.config.topics.events, msgspec.json.Decoder(Event).decode
    with clients.admin() as admin:
        topic = describe(admin, name)
    partitions = [TopicPartition(name, number) for number in range(topic.partitions if topic else 0)]
    with clients.consumer(fetch_max_wait_ms=10) as consumer:
        for partition in partitions:
            consumer.assign([partition])
            first = consumer.offsets_for_times({partition: max(seconds - _CLOCK_SKEW, 0) * 1000})[partition]
            end = consumer.end_offsets([partition])[partition]
            try:
                for record in records_between(consumer, partition, first.offset if first else end, end):
                    try:
                        yield decode(record.value or b"")
                    except (msgspec.DecodeError, UnicodeError, RecursionError):
                        continue  # someone else's record
            except TopicAuthorizationFailedError:
                log.warning("Without the right to read %s, the events that retire earlier ids may lack keywords", name)
                return


def _retirement(last: Event, cause: str) -> Event:
    """The topic as it was last heard of."""
    data = last.data
    lifetime = Lifetime(texts=data.support, first_position=data.position, last_position=data.position)
    optional = dict.fromkeys(("severity", "standout", "initial", "evidence", "parent", "rate", "earlier_keywords"))
    return replace(
        last,
        id=f"{data.topic}-{cause}-retired-{data.position}",
        type=EVENT_PREFIX + "retired",
        data=replace(data, lifetime=data.lifetime or lifetime, **optional),
    )
