"""Whether a stream's columns fit together. Compiled code checks no bounds, so it must never see any that don't."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array
from tracker.sentences.vectors import MEANING_SIZE
from tracker.topics.model.clock import CLOCK
from tracker.topics.model.meanings import MEANINGS
from tracker.topics.model.norms import NORMS
from tracker.topics.model.tables import NONE, Columns
from tracker.topics.model.topics import COUNTS, DETAILS, LIVE, PROFILES, STANDINGS, THEME
from tracker.topics.model.vocabulary import SPELLINGS, TOTALS, WORDS
from tracker.topics.model.window import (
    BOUNDS,
    CELLS,
    COLLECTING,
    EMPTY,
    MATCHED,
    MAX_TOKENS,
    RUNNING,
    TEXT_WORDS,
    TEXTS,
)

_SINGLE_ROWS = (CLOCK, NORMS, TOTALS, BOUNDS, COUNTS)
_TABLES = {
    table.name: table
    for table in (*_SINGLE_ROWS, WORDS, SPELLINGS, TEXTS, CELLS, MEANINGS, STANDINGS, PROFILES, DETAILS)
}
_WORD_SLOTS = ("cells.index", "profiles.terms.index", "topics.leading.index")
_WORD_SLOTS_OR_NONE = ("topics.told",)
_POSITIONS = ("profiles.arrivals", "texts.near.index")  # they can't be left blank either
_WEIGHTS = (
    "cells.weight",
    "profiles.terms.weight",
    "topics.leading.weight",
    "texts.near.weight",
    "meanings.scale",
    "profiles.meaning",
    "norms.usual_meaning",
)
_NOTHING = np.empty(0, np.int64)


class _Field(NamedTuple):
    name: str
    blank: Array  # its column for one blank row
    lengths: str | None  # for a list, the column with its lengths,
    room: int  # and the most that it holds


def require_consistent(columns: Columns) -> None:
    """Raises a `ValueError` that names what is wrong."""
    rows = {name: _count_rows(name, columns) for name in _TABLES}
    for table in _SINGLE_ROWS:
        _require(rows[table.name] <= 1, f"{table.name} has several rows")
    for one, other in ((WORDS, SPELLINGS), (STANDINGS, PROFILES), (STANDINGS, DETAILS)):
        _require(rows[one.name] == rows[other.name], f"{one.name} and {other.name} differ in length")

    def column(name: str) -> Array:
        if name in columns:
            return columns[name]
        table = name.partition(".")[0]
        return _fields(table)[name].blank.repeat(rows[table], axis=0)

    def number(name: str) -> int:
        return int(np.append(column(name), _fields(name.partition(".")[0])[name].blank)[0])

    for name in (*_WORD_SLOTS, *_WORD_SLOTS_OR_NONE):
        _require_within(column(name), 0 if name in _WORD_SLOTS else NONE, rows["words"] - 1, name)
    for name in _WEIGHTS:
        _require(np.isfinite(column(name)).all(), f"{name} is not finite")

    states, themes = column("standings.state"), column("standings.theme")
    _require_within(states, LIVE, THEME, "standings.state")
    _require_within(themes, NONE, len(states) - 1, "standings.theme")
    _require((states[themes[themes != NONE]] == THEME).all(), "standings.theme names a topic")
    for kind, ids in (("topic", column("topics.id")[states != THEME]), ("theme", column("topics.id")[states == THEME])):
        _require_within(ids, 1, number(f"topic_counts.next_{kind}_id") - 1, f"a {kind}'s id")

    first, oldest, placed, read = (number(f"window.{name}") for name in ("remembered", "oldest", "placed", "read"))
    _require(1 <= first <= oldest <= placed + 1 <= read + 1, "the window's bounds are out of order")
    _require(number("window.phase") in (COLLECTING, RUNNING), "window.phase is unknown")
    lengths, topics = column("texts.length"), columns.get("texts.topic", _NOTHING)
    _require(topics.shape == lengths.shape == (read + 1 - first,), "the window's bounds don't match its texts")
    _require_within(lengths[: placed + 1 - first], 0, TEXT_WORDS, "texts.length")
    _require_within(lengths[placed + 1 - first :], 0, MAX_TOKENS, "texts.length")
    _require(
        lengths.sum() == rows["cells"] == len(columns.get("cells.index", ())), "texts.length doesn't match the cells"
    )
    _require(rows["meanings"] in (0, len(lengths)), "the meanings don't match the texts")
    _require(np.isin(column("profiles.meaning_length"), (0, MEANING_SIZE)).all(), "a profile has part of a meaning")
    _require_within(topics, NONE, len(states) - 1, "texts.topic")
    _require_within(column("texts.status"), MATCHED, EMPTY, "texts.status")

    _require_within(column("profiles.arrivals"), 1, read, "profiles.arrivals")

    held, shown = columns.get("examples.position", _NOTHING), column("topics.examples")[states != THEME]
    window = held[held >= oldest][: read + 1 - oldest]
    _require(np.array_equal(window, np.arange(oldest, read + 1)), "examples.position lacks texts of the window")
    _require({*shown.ravel().tolist()} <= {0, *held.tolist()}, "examples.position lacks a topic's example")
    _require(not len(held) or "examples.json" in columns, "examples.json is missing")


def _count_rows(table: str, columns: Columns) -> int:
    """Checks the table's columns for their types and shapes on the way."""
    counts = set()
    for name, blank, lengths, room in _fields(table).values():
        values = columns.get(name, _NOTHING)
        if lengths:
            used = columns.get(lengths, _NOTHING)
            _require_within(used, 0, room, lengths)
            may_be_blank = name not in columns and name not in _WORD_SLOTS + _POSITIONS
            _require(may_be_blank or len(values) == used.sum(), f"{name} doesn't match {lengths}")
        if name in columns:
            is_narrowed = values.dtype.kind == "f" and blank.dtype.kind != "f"
            if is_narrowed or values.shape[1:] != blank.shape[1:]:
                raise ValueError(f"{name} has the wrong type or shape")
            if not lengths:
                counts.add(len(values))
    _require(len(counts) <= 1, f"the columns of {table} differ in length")
    return max(counts, default=0)


@cache
def _fields(name: str) -> dict[str, _Field]:
    table = _TABLES[name]
    row, fields = table.blank(1), {}
    for column, blank in table.columns(row).items():
        path = column.removeprefix(f"{name}.")
        length, values = table.lengths.get(path) or table.lengths.get(path.rpartition(".")[0]), row
        for part in path.split("."):
            values = values[part]
        fields[column] = _Field(column, blank, length and f"{name}.{length}", values.shape[-1])
    return fields


def _require_within(values: Array, least: int, most: int, name: str) -> None:
    if values.size and not (values.dtype.kind in "iu" and least <= values.min() and values.max() <= most):
        raise ValueError(f"{name} is out of range")


def _require(condition: bool | np.bool_, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
