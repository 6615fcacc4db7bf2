"""What the sections are made of."""

import re
from pathlib import Path
from typing import Any, Self

from msgspec import Meta, Struct

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A group of settings. A `ValueError` from `__post_init__` reaches the user under the section's name."""


def doc(description: str, **bounds: Any) -> Meta:
    """A key's line in config.yaml, and the bounds of its value."""
    return Meta(description=description, **bounds)


def seconds(duration: str) -> float:
    """The length of a duration such as `90s` or `1d`."""
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhdw])", duration.strip())):
        raise ValueError(f"{duration!r} is not a duration such as 500ms, 30s, 15m, 6h, 1d or 2w")
    return float(match[1]) * _SECONDS[match[2]]


class Written:
    """A value with a type of its own that is written as a string."""

    def __init__(self, written: str) -> None:
        self.written = written

    @classmethod
    def parse(cls, written: str) -> Self:
        return cls(written)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.written == other.written

    def __hash__(self) -> int:
        return hash(self.written)

    def __str__(self) -> str:
        return self.written

    def __repr__(self) -> str:
        return repr(str(self))


class Duration(Written):
    def __init__(self, written: str) -> None:
        super().__init__(written)
        self.seconds = seconds(written)


class Secret(Written):
    """A password or token, or `file:PATH` for a file that holds it. It prints as stars."""

    @classmethod
    def parse(cls, written: str) -> Self:
        if not written.startswith("file:"):
            return cls(written)
        try:
            return cls(Path(written.removeprefix("file:")).read_text(encoding="utf-8-sig").strip())
        except (OSError, UnicodeError) as error:
            raise ValueError(f"can't read the secret's file: {getattr(error, 'strerror', 'not UTF-8')}") from None

    def reveal(self) -> str:
        return self.written

    def __bool__(self) -> bool:
        return bool(self.written)

    def __str__(self) -> str:
        return "********" if self else ""
