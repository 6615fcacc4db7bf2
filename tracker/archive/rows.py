"""A delivery's texts as the rows that they become. This needs no database, so it can overlap with writing."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

import msgspec

from tracker.archive.meanings import MeaningKeeper
from tracker.archive.messages import Delivery
from tracker.archive.schema import as_microseconds, storable
from tracker.config.text import TextConfig
from tracker.records import Assignment, Event, Topic
from tracker.text.search import searchable

Item = TypeVar("Item")

_encode = msgspec.json.Encoder().encode
decode_fields = msgspec.json.Decoder(dict[str, str]).decode

# Measured on headlines and articles, with room for the index's and the pages' slack.
_ROW_BYTES, _BYTES_PER_TEXT_BYTE = 120, 2


class Part(NamedTuple):
    """One stream's part of a delivery. The lists up to `words` have an entry for each text."""

    ids: list[str]
    times: list[int | None]
    topics: list[int | None]
    authors: list[int | None]
    fields: list[str | None]
    texts: list[str | None]
    words: list[str]
    meanings: list[bytes]  # for each text, or none
    field_names: list[str]
    moves: dict[str, int | None]  # the new topics of earlier texts
    events: list[Event]
    current: list[Topic]
    theme_labels: dict[int, str]
    position: int | None
    doubted: Container[str]


def parts_of(delivery: Delivery, config: TextConfig, keeper: MeaningKeeper) -> dict[str, Part]:
    texts, assignments = _by_stream(delivery.texts), _by_stream(delivery.update.assignments)
    events, topics = _by_stream(delivery.update.events, lambda event: event.data.stream), _by_stream(delivery.topics)
    themes, shown = _by_stream(delivery.themes), shown_as(config)
    parts = {}
    for name in {**texts, **assignments, **events, **topics, **delivery.positions}:
        own = texts[name]
        final, moves = _final_topics([text.id for text in own], assignments[name])
        bodies = [shown(text.text) for text in own]
        kept = [_kept(tuple(text.fields.items())) if text.fields else (None, "") for text in own]
        parts[storable(name)] = Part(
            ids=[storable(text.id) for text in own],
            times=[as_microseconds(text.timestamp) for text in own],
            topics=final,
            authors=[author_hash(text.author) if text.author else None for text in own],
            fields=[encoded for encoded, _ in kept],
            texts=bodies,
            words=[tokens + searchable(body or "") for body, (_, tokens) in zip(bodies, kept, strict=True)],
            meanings=keeper.of(own),
            field_names=list({field: None for text in own if text.fields for field in text.fields}),
            moves={storable(id): topic for id, topic in moves.items()},
            events=events[name],
            current=topics[name],
            theme_labels={theme.id: theme.label for theme in themes[name]},
            position=delivery.positions.get(name),
            doubted=delivery.doubted,
        )
    return parts


def shown_as(config: TextConfig) -> Callable[[str], str | None]:
    if config.examples != "masked":
        return storable if config.examples == "plain" else lambda _: None
    from tracker.text.masking import mask  # it loads Numba, which those who only read don't wait for

    return lambda text: storable(mask(text))


def indexed(text: str | None, fields: str | None) -> str:
    """What the index holds of a stored text."""
    return (_kept(tuple(decode_fields(fields).items()))[1] if fields else "") + searchable(text or "")


def field_word(name: str, value: str) -> str:
    """A kept value is indexed as a word that no text has, so that filters and searches meet in one index."""
    return "§" + blake2b(_encode([name, value]), digest_size=8).hexdigest()


@lru_cache(4096)
def author_hash(author: str) -> int:
    return int.from_bytes(blake2b(author.encode(), digest_size=8).digest(), signed=True)


def size_of(*columns: Sequence[str | None]) -> int:
    """About the bytes that rows take with their indexes, from their columns of strings."""
    written = sum(len("".join(filter(None, column)).encode()) for column in columns)
    return _ROW_BYTES * len(columns[0]) + _BYTES_PER_TEXT_BYTE * written


@lru_cache(4096)
def _kept(fields: tuple[tuple[str, str], ...]) -> tuple[str, str]:
    return _encode(dict(fields)).decode(), "".join(f"{field_word(*field)} " for field in fields)


def _by_stream(items: list[Item], name: Callable[[Any], str] = lambda item: str(item.stream)) -> dict[str, list[Item]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[name(item)].append(item)
    return grouped


def _final_topics(ids: list[str], assignments: list[Assignment]) -> tuple[list[int | None], dict[str, int | None]]:
    """The topics of the texts with these ids, and of the earlier ones that the assignments name."""
    if len(set(ids)) == len(ids):
        last = {each.id: each.topic for each in assignments}
        return [last.pop(id, None) for id in ids], last
    # First assignments come in the texts' order. Any other is taken for the latest text with its id.
    topics: list[int | None] = []
    rows: dict[str, int] = {}
    moves = {}
    for each in assignments:
        if len(topics) < len(ids) and each.id == ids[len(topics)] and each.status != "adopted":
            rows[each.id] = len(topics)
            topics.append(each.topic)
        elif each.id in rows:
            topics[rows[each.id]] = each.topic
        else:
            moves[each.id] = each.topic
    return topics + [moves.pop(id, None) for id in ids[len(topics) :]], moves
