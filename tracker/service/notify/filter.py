"""Which events people are told of."""

import math
from contextlib import suppress
from datetime import UTC
from hashlib import blake2b
from itertools import islice
from typing import Literal

import msgspec

from tracker.config.notify import NotifyConfig
from tracker.records import Event
from tracker.service.notify.routes import RANKS, routes_of

Reason = Literal["unwanted", "too_old", "cooling_down"]

_REMEMBERED = 100_000
_NOTED = 120  # so many cool-downs fit in the 4,096 bytes that Kafka keeps with an offset


class EventFilter:
    """Times are epoch seconds. `published` is an event's time in Kafka."""

    def __init__(self, config: NotifyConfig, note: str = "", route: str = "") -> None:
        self._config, self._route = config, route
        self._last_sent: dict[str, tuple[int, int]] = {}
        # An offset that is new, or was set by hand, has no note of ours.
        with suppress(msgspec.DecodeError):
            self._last_sent = msgspec.json.decode(note, type=dict[str, tuple[int, int]])

    def note(self) -> str:
        """The latest cool-downs, for a successor."""
        latest = list(islice(reversed(self._last_sent.items()), _NOTED))
        return msgspec.json.encode(dict(reversed(latest))).decode()

    def reason_to_skip(self, event: Event, published: float, now: float) -> Reason | None:
        config, rank, time = self._config, _rank(event), _time(event, published)
        is_of_type = event.kind in config.types or (event.data.watch and event.data.severity)
        is_silenced = event.data.initial or (event.data.muted and event.data.severity)
        if not is_of_type or is_silenced or self._route not in routes_of(event, config):
            return "unwanted"
        if now > self.deadline(event, published):
            return "too_old"
        if event.kind != "watch.hit" and (last := self._last_sent.get(_key(event))):
            last_time, last_rank = last
            if abs(time - last_time) < config.cooldown.seconds and rank <= last_rank:
                return "cooling_down"
        return None

    def deadline(self, event: Event, published: float) -> float:
        return _time(event, published) + (self._config.max_age.seconds or math.inf)

    def sent(self, event: Event, published: float) -> None:
        self._last_sent.pop(_key(event), None)
        self._last_sent[_key(event)] = int(_time(event, published)), _rank(event)
        if len(self._last_sent) > _REMEMBERED:
            del self._last_sent[next(iter(self._last_sent))]


def _key(event: Event) -> str:
    """A topic's alarms share one cool-down. Each other type has its own, so that it never hides an alarm."""
    data = event.data
    key = data.stream, data.watch or data.topic, "alarm" if data.severity and not data.watch else event.kind
    return blake2b(msgspec.json.encode(key), digest_size=6).hexdigest()


def _rank(event: Event) -> int:
    return RANKS[event.data.severity or "high"]


def _time(event: Event, published: float) -> float:
    """A backlog of texts gives events that are fresh in Kafka and old in the stream; a backlog of events, both."""
    if not event.time:
        return published
    return min(event.time.replace(tzinfo=event.time.tzinfo or UTC).timestamp(), published)
