"""Arrays of records: making them, growing them, and saving them as named columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tracker.compiled import Array
from tracker.compiled.layout import paths

NONE = -1  # in place of a row's number

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class Table:
    """Each field of `row` is saved as the column `name.field`. One that a saved model lacks gets its default, or 0."""

    name: str
    row: np.dtype[Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    lengths: Mapping[str, str] = field(
        default_factory=dict
    )  # for a list that is partly used, the field with its length
    derived: tuple[str, ...] = ()  # not saved: the owner works them out again

    @cached_property
    def _blank(self) -> Array:
        blank = np.zeros(1, self.row)
        for path, value in self.defaults.items():
            _field(blank, path)[:] = value
        return _as_bytes(blank)

    @cached_property
    def _saved(self) -> list[tuple[str, str | None]]:
        """Each field's path, with that of its length if it has one."""
        saved = [path for path in paths(self.row) if path not in self.derived]
        return [(path, self.lengths.get(path) or self.lengths.get(path.rpartition(".")[0])) for path in saved]

    def blank(self, rows: int) -> Array:
        array = np.zeros(rows, self.row)
        if self.defaults:
            _as_bytes(array)[:] = self._blank
        return array

    def padded(self, rows: Array, capacity: int) -> Array:
        array = self.blank(capacity)
        _as_bytes(array)[: len(rows)] = _as_bytes(rows)
        return array

    def columns(self, rows: Array) -> dict[str, Array]:
        columns = {}
        for path, length in self._saved:
            values = _field(rows, path)
            columns[f"{self.name}.{path}"] = values[_in_use(values, _field(rows, length))] if length else values
        return columns

    def rows(self, columns: Columns) -> Array:
        present = [(path, length) for path, length in self._saved if f"{self.name}.{path}" in columns]
        count = next((len(columns[f"{self.name}.{path}"]) for path, length in present if not length), 0)
        rows = self.blank(count)
        for path, length in sorted(present, key=lambda each: each[1] is not None):
            values = _field(rows, path)
            values[_in_use(values, _field(rows, length)) if length else ...] = columns[f"{self.name}.{path}"]
        return rows

    def single(self, columns: Columns) -> Array:
        """For a table of one row."""
        return self.padded(self.rows(columns), 1)


def taken(rows: Array, which: Array) -> Array:
    """`rows[which]`."""
    return np.asarray(_as_bytes(rows)[which].reshape(-1).view(rows.dtype))


def copied(rows: Array) -> Array:
    """`rows.copy()`."""
    return np.asarray(rows.view(np.uint8).copy().view(rows.dtype))


def ring_of(rows: Array, first: int, room: int) -> Array:
    """A ring with row `first + i` at that number modulo its length, which is a power of two above `room`."""
    ring = np.zeros(1 << room.bit_length(), rows.dtype)
    _as_bytes(ring)[np.arange(first, first + len(rows)) % len(ring)] = _as_bytes(rows)
    return ring


def new_numbers(kept: Array, count: int) -> Array:
    """For each of `count` rows, its number among those `kept`. The others, and NONE itself, get NONE."""
    numbers = np.full(count + 1, NONE, np.int32)
    numbers[kept] = np.arange(len(kept))
    return numbers


def _as_bytes(rows: Array) -> Array:
    # NumPy copies records field by field, which is slow.
    return rows.view(np.uint8).reshape(len(rows), rows.itemsize)


def _field(rows: Array, path: str) -> Array:
    for name in path.split("."):
        rows = rows[name]
    return rows


def _in_use(lists: Array, lengths: Array) -> Array:
    return np.asarray(np.arange(lists.shape[1]) < lengths[:, None])
