"""Deliveries made by hand, so that the archive's tests don't depend on what the engine decides."""

from datetime import UTC, datetime, timedelta
from itertools import count

from tracker.archive.messages import Delivery, Filter
from tracker.records import EVENT_PREFIX, Assignment, Event, EventData, Example, Text, Update

START = datetime(2024, 5, 1, tzinfo=UTC)
_numbers = count(1)


def day(number):
    return START + timedelta(days=number)


def assigned(id, topic, stream="default"):
    return Assignment(id, stream, "emerging" if topic is None else "matched", topic, {}, 0.5)


def event(kind, topic, position=0, time=None, stream="default", label=None, quoted=(), **fields):
    label = label or f"topic{topic}"
    examples = [Example(text.id, text.text, text.timestamp) for text in quoted]
    headline = examples[0].text if examples else None
    data = EventData(stream, topic, position, label, label.split(", "), examples, 1, headline=headline, **fields)
    return Event(
        specversion="1.0", id=f"{topic}-{next(_numbers)}", source="", type=EVENT_PREFIX + kind, time=time, data=data
    )


def delivery(placed=(), events=(), moves=(), **rest):
    """`placed` pairs each text with its topic."""
    assignments = [assigned(text.id, topic, text.stream) for text, topic in placed] + [
        assigned(*each) for each in moves
    ]
    return Delivery(texts=[text for text, _ in placed], update=Update(list(events), assignments), **rest)


def numbered(*topics, first=1):
    return [(Text(f"text {n}", str(n), day(n)), topic) for n, topic in enumerate(topics, first)]


def ids(archive, **filters):
    return [text.id for text in archive.all_texts(Filter(**filters))]


def bytes_of(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir() if path.is_file())
