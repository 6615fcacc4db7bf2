"""Events that the compiled loop does not raise: those of operators, restores and watches."""

from datetime import datetime
from typing import Any

from tracker.records import (
    ALARM_KINDS,
    WHOLE_STREAM,
    Event,
    EventData,
    EventKind,
    StreamEventKind,
    StreamStatus,
    Topic,
    event_source,
    event_type,
)
from tracker.topics.reporting.reports import headline_of


def bulletin(kind: EventKind, topic: Topic, status: StreamStatus, cause: str) -> Event:
    """Tell of a topic as it stands, with no alarm. `cause` is a word for the event's id."""
    data = EventData(
        stream=topic.stream,
        topic=topic.id,
        position=status.position,
        label=topic.label,
        keywords=topic.keywords,
        examples=topic.examples,
        support=topic.lifetime.texts,
        theme=topic.theme,
        headline=headline_of(topic.examples),
        name=topic.name,
        muted=topic.muted,
        severity="low" if kind in ALARM_KINDS else None,
        initial=True if kind == "emerged" else None,
        lifetime=topic.lifetime if kind == "retired" else None,
    )
    return _event(kind, cause, status.time, data)


def stream_event(
    kind: StreamEventKind, stream: str, number: int, position: int, time: datetime | None, **fields: Any
) -> Event:
    """One that is about no topic. `number` is its place among the stream's events."""
    fields = {"keywords": [], "examples": [], "support": 0, **fields}
    data = EventData(stream, WHOLE_STREAM, position, headline=headline_of(fields["examples"]), **fields)
    return _event(kind, f"{kind}-{number}", time, data)


def _event(kind: str, cause: str, time: datetime | None, data: EventData) -> Event:
    name, source = f"{data.topic}-{cause}-{data.position}", event_source(data.stream)
    return Event(specversion="1.0", id=name, source=source, type=event_type(kind), time=time, data=data)
