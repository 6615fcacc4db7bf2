"""Taking things out again: what is old, what must be erased, and what a resumed replay will read anew."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sql
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Table

from tracker.archive import catalogue, meanings
from tracker.archive.messages import Erasure
from tracker.archive.rows import author_hash, field_word, indexed, shown_as, size_of
from tracker.archive.schema import SPAN_BITS, events, spans, storable, texts, topics
from tracker.archive.shelves import Shelf
from tracker.archive.survey import Survey
from tracker.archive.writing import decode_event, encode_event, missing, widen_spans
from tracker.config.text import TextConfig
from tracker.records import Event, Example, Standout, Text
from tracker.text.search import Phrase, words_of

CHUNK = 2000


def chunks(shelf: Shelf, table: Table, *conditions: ColumnElement[bool]) -> Iterator[list[Any]]:
    after = shelf.start
    rows = table.select().where(*conditions).order_by(table.c.key).limit(CHUNK)
    while chunk := list(shelf.run(rows.where(table.c.key.between(after + 1, shelf.end)))):
        yield chunk
        after = chunk[-1].key


def named_by(shelf: Shelf, erasure: Erasure) -> list[Any]:
    among, found = shelf.database.among, dict[int, Any]()
    if erasure.ids:
        by_id = among(texts.c.id, list(map(storable, erasure.ids))), shelf.holds(texts.c.key + 0)
        found |= {row.key: row for row in shelf.run(texts.select().where(*by_id))}
    if erasure.authors:  # which is too rare to be worth an index
        by_author = among(texts.c.author, list(map(author_hash, erasure.authors))), shelf.holds(texts.c.key)
        found |= {row.key: row for row in shelf.run(texts.select().where(*by_author))}
    return [found[key] for key in sorted(found)]


def delete_texts(shelf: Shelf, rows: list[Any]) -> None:
    meanings.delete(shelf, [row.key for row in rows])
    _delete_rows(shelf, rows)


def _delete_rows(shelf: Shelf, rows: list[Any]) -> None:
    if rows:
        shelf.database.unindex(shelf.connection, [(row.key, indexed(row.text, row.fields)) for row in rows])
        shelf.run(texts.delete().where(shelf.database.among(texts.c.key, [row.key for row in rows])))
        shelf.size -= size_of(*([getattr(row, name) for row in rows] for name in ("id", "fields", "text")))


def delete_events(shelf: Shelf, condition: ColumnElement[bool]) -> None:
    for chunk in chunks(shelf, events, condition):
        shelf.run(events.delete().where(shelf.database.among(events.c.key, [row.key for row in chunk])))
        shelf.size -= size_of([row.body for row in chunk])


def delete_oldest(shelf: Shelf, archived_before: int, excess: int) -> None:
    """A chunk at most of the texts that are too old or take the `excess` bytes, with the events of their time."""
    rows = []
    for row in next(chunks(shelf, texts), []):
        if row.archived >= archived_before and excess <= 0:
            break
        rows.append(row)
        excess -= size_of([row.id], [row.fields], [row.text])
    if not rows:
        return
    delete_texts(shelf, rows)
    last = rows[-1].key
    delete_events(shelf, events.c.last_text.between(shelf.start, last))
    shelf.run(spans.delete().where(spans.c.span.between(shelf.start >> SPAN_BITS, (last >> SPAN_BITS) - 1)))
    shelf.save()


def delete_spent_topics(shelf: Shelf) -> None:
    """Those that have ended, once no text leads to them. A later event brings a topic back."""
    has_text = sql.exists().where(texts.c.topic == topics.c.id, shelf.holds(texts.c.key))
    needed = {id for each in catalogue.facts_where(shelf, has_text).values() for id in (each.id, each.final)}
    spent = [id for id, each in catalogue.facts_where(shelf).items() if not each.is_live and id not in needed]
    shelf.run(topics.delete().where(topics.c.stream == shelf.number, shelf.database.among(topics.c.id, spent)))


def rewind(shelf: Shelf, last_text: int, last_event: int, origin: int) -> None:
    """Forget what came after these keys."""
    shelf.last_text, shelf.last_event, shelf.origin = last_text, last_event, origin
    for chunk in chunks(shelf, texts, texts.c.key > last_text):
        delete_texts(shelf, chunk)
    delete_events(shelf, events.c.key > last_event)
    shelf.run(spans.delete().where(spans.c.span.between(last_text >> SPAN_BITS, shelf.end >> SPAN_BITS)))
    last_span = texts.c.key.between(last_text >> SPAN_BITS << SPAN_BITS, last_text)
    widen_spans(shelf, [(row.key, row.time) for row in shelf.run(texts.select().where(last_span))])
    shelf.run(topics.delete().where(topics.c.stream == shelf.number))
    for chunk in chunks(shelf, events):
        catalogue.learn(shelf, [(decode_event(row.body), row.last_text) for row in chunk])
    shelf.save()


def erase(shelf: Shelf, erasure: Erasure) -> None:
    """The texts, the examples that quote them, and the keywords that no other text has."""
    rows = named_by(shelf, erasure)
    ids = {*erasure.ids, *(row.id for row in rows)}
    survey = Survey(shelf, ids)
    if erasure.authors and erasure.doubts:
        ids |= missing(shelf, survey.old_ids)
    delete_texts(shelf, rows)
    # A quoted text may have been too old to be here.
    their_words = {word for text in (*(row.text for row in rows), *survey.quotes) for word in words_of(text or "")}
    their_values = {word for row in rows for word in indexed(None, row.fields).split()}

    def is_indexed(words: tuple[str, ...]) -> bool:
        database = shelf.database
        hits = database.matches([[Phrase(words, False)]], []), shelf.holds(database.word_key)
        return shelf.run(sql.select(database.word_key).where(*hits).limit(1)).first() is not None

    @cache
    def stays(keyword: str) -> bool:
        words = words_of(keyword)
        is_theirs = keyword in erasure.keywords or their_words.issuperset(words)
        return not words or not is_theirs or is_indexed(tuple(words))

    @cache
    def is_held(standout: Standout) -> bool:
        word = field_word(standout.field, standout.value)
        return word not in their_values or is_indexed((word,))

    touched = [
        events.c.key.between(run.first, run.last)
        for run in survey.runs
        if not (ids.isdisjoint(run.ids) and all(map(stays, run.keywords)) and all(map(is_held, run.standouts)))
    ]
    _rewrite(shelf, touched, lambda held: None if held.id in ids else held, stays, is_held)
    shelf.save()


def redact(shelf: Shelf, config: TextConfig) -> None:
    """Make what is stored obey a stricter `text.examples`."""
    from tracker.text.examples import example

    shown, database = shown_as(config), shelf.database
    if config.examples == "ids":  # they were made from masked texts, so masking leaves them
        meanings.delete(shelf)
    for chunk in chunks(shelf, texts, texts.c.text.is_not(None)):
        if changed := [(row, text) for row in chunk if (text := shown(row.text)) != row.text]:
            _delete_rows(shelf, [row for row, _ in changed])
            rows = [(*row[:-1], text) for row, text in changed]
            shelf.run(texts.insert().from_select(list(texts.c), database.listed(list(texts.c), rows)))
            database.index(shelf.connection, [(row.key, indexed(text, row.fields)) for row, text in changed])
            shelf.size += sum(size_of([row.id], [row.fields], [text]) for row, text in changed)

    def stricter(held: Example) -> Example:
        return example(Text(held.text, held.id, held.time), config) if held.text else held

    _rewrite(shelf, [shelf.holds(events.c.key)], stricter)
    shelf.save()


def _rewrite(
    shelf: Shelf,
    ranges: Sequence[ColumnElement[bool]],
    example: Callable[[Example], Example | None],
    stays: Callable[[str], bool] = lambda _: True,
    is_held: Callable[[Standout], bool] = lambda _: True,
) -> None:
    """Change or drop the examples, keywords and standouts of these events, and of the topics."""

    def label(written: str) -> str:
        return ", ".join(filter(stays, written.split(", ")))

    def rewritten(event: Event) -> Event:
        data = event.data
        changed = {held.text: example(held) for held in data.examples if held.text}
        examples = [kept for held in data.examples if (kept := example(held))]
        headline = changed.get(data.headline or "") or (examples[0] if examples else None)
        is_keywords = event.is_about_topic and not data.name
        data = replace(
            data,
            examples=examples,
            headline=data.headline and headline and headline.text,
            keywords=list(filter(stays, data.keywords)),
            earlier_keywords=data.earlier_keywords and list(filter(stays, data.earlier_keywords)),
            label=label(data.label) or f"Topic {data.topic}" if is_keywords else data.label,
            standout=data.standout if data.standout and is_held(data.standout) else None,
            theme_label=data.theme_label and label(data.theme_label),
        )
        return replace(event, data=data)

    for chunk in (chunk for keys in ranges for chunk in chunks(shelf, events, keys)):
        for row in chunk:
            if (event := rewritten(stored := decode_event(row.body))) != stored:
                body = encode_event(event).decode()
                shelf.run(events.update().where(events.c.key == row.key).values(body=body))
                shelf.size += size_of([body]) - size_of([row.body])

    def cleared(facts: catalogue.Facts) -> catalogue.Facts:
        return replace(
            facts,
            headline=facts.headline and example(facts.headline),
            keywords=list(filter(stays, facts.keywords)),
            label=facts.label if facts.is_named else label(facts.label) or f"Topic {facts.id}",
            theme_label=facts.theme_label and label(facts.theme_label),
        )

    catalogue.save(shelf, [new for old in catalogue.facts_where(shelf).values() if (new := cleared(old)) != old])
