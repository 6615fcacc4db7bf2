"""What the archive knows of topics, from their events."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec
import sqlalchemy as sql
from msgspec import Struct
from sqlalchemy import ColumnElement

from tracker.archive.schema import as_microseconds, topics
from tracker.archive.shelves import Shelf
from tracker.records import Event, Example, Topic


class Facts(Struct, omit_defaults=True):
    id: int
    final: int
    into: int | None = None
    label: str = ""
    is_named: bool = False
    keywords: list[str] = []
    headline: Example | None = None
    is_live: bool = True
    muted: bool = False
    theme: int | None = None
    theme_label: str | None = None
    theme_labelled_at: int = 0  # a text's key
    initial: bool = True  # also where its birth is not known
    born_at: int = 0  # the key of the text that had been read last
    born_time: int | None = None


_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Facts).decode_lines


def facts_where(shelf: Shelf, *conditions: ColumnElement[bool]) -> dict[int, Facts]:
    lines = sql.select(sql.func.aggregate_strings(topics.c.facts, "\n")).where(
        topics.c.stream == shelf.number, *conditions
    )
    return {each.id: each for each in _decode(shelf.run(lines).scalar() or "")}


def facts_of(shelf: Shelf, ids: Iterable[int | None]) -> dict[int, Facts]:
    return facts_where(shelf, shelf.database.among(topics.c.id, [id for id in set(ids) if id is not None]))


def finals_of(shelf: Shelf, ids: Collection[int]) -> dict[int, int]:
    """For each of these topics, the one that has its texts now. An assignment may be here before its topic's event."""
    merged = sql.select(topics.c.id, topics.c.final).where(
        topics.c.stream == shelf.number, topics.c.id != topics.c.final
    )
    return {id: id for id in ids} | {
        row.id: row.final for row in shelf.run(merged.where(shelf.database.among(topics.c.id, list(ids))))
    }


def final_facts(shelf: Shelf, ids: Iterable[int | None]) -> dict[int, Facts]:
    finals = finals_of(shelf, {id for id in ids if id is not None})
    known = facts_of(shelf, finals.values())
    return {id: known.get(final) or _blank(final) for id, final in finals.items()}


def save(shelf: Shelf, facts: Iterable[Facts]) -> None:
    if rows := [(shelf.number, each.id, each.final, each.theme, _encode(each).decode()) for each in facts]:
        shelf.run(shelf.database.upsert(topics, rows))


def learn(shelf: Shelf, events: Sequence[tuple[Event, int]]) -> None:
    """Each event comes with the key of the text that had been read last."""
    events = [pair for pair in events if pair[0].is_about_topic]
    if not events:
        return
    merged = [event.data.topic for event, _ in events if event.data.into is not None]
    named = [id for event, _ in events for id in (event.data.topic, event.data.into)]
    known = facts_of(shelf, named)
    if merged:
        known |= facts_where(shelf, shelf.database.among(topics.c.final, merged))
    for event, last_text in events:
        data = event.data
        facts = known.setdefault(data.topic, _blank(data.topic))
        _note(facts, event, last_text)
        if data.into is not None:
            facts.into, heir = data.into, known.setdefault(data.into, _blank(data.into)).final
            for each in known.values():
                if each.final == data.topic:
                    each.final = heir
    save(shelf, known.values())


def refresh(shelf: Shelf, current: Sequence[Topic], theme_labels: Mapping[int, str]) -> None:
    known = facts_of(shelf, [topic.id for topic in current]) if current else {}
    for topic in current:
        facts = known.setdefault(topic.id, _blank(topic.id))
        facts.label, facts.keywords, facts.theme = topic.label, topic.keywords, topic.theme
        facts.is_live, facts.is_named, facts.muted = topic.state == "live", bool(topic.name), topic.muted
        facts.headline = topic.examples[0] if topic.examples else facts.headline
        if topic.theme is not None and topic.theme in theme_labels:
            facts.theme_label, facts.theme_labelled_at = theme_labels[topic.theme], shelf.last_text
    save(shelf, known.values())


def theme_labels(shelf: Shelf, themes: Iterable[int | None]) -> dict[int | None, str]:
    """For each, the latest that one of its topics was given."""
    members = facts_where(shelf, shelf.database.among(topics.c.theme, [id for id in set(themes) if id is not None]))
    ordered = sorted(members.values(), key=lambda each: each.theme_labelled_at)
    return {each.theme: each.theme_label for each in ordered if each.theme_label}


def _blank(id: int) -> Facts:
    return Facts(id, id, label=f"Topic {id}")


def _note(facts: Facts, event: Event, last_text: int) -> None:
    data, kind = event.data, event.kind
    # A surge tells of its burst, which may not be what the topic is usually about.
    if kind != "surged" or not facts.keywords:
        facts.label, facts.keywords, facts.is_named = data.label, data.keywords, bool(data.name)
        shown = [each for each in data.examples if each.text == data.headline] or data.examples
        facts.headline = shown[0] if shown else facts.headline
    if kind == "grouped" or data.theme != facts.theme:
        facts.theme_label, facts.theme_labelled_at = data.theme_label, last_text
    facts.theme, facts.muted = data.theme, data.muted
    if kind in ("emerged", "revived", "retired", "merged"):
        facts.is_live = kind in ("emerged", "revived")
    if kind == "emerged" and not facts.born_at:
        facts.initial, facts.born_at, facts.born_time = bool(data.initial), last_text, as_microseconds(event.time)
