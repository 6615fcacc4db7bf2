"""Parsing a JSON record, and finding its fields."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec

from tracker.errors import RecordError

Fields = Mapping[str, Any]

TOO_DEEP = "the JSON is nested too deeply"
# Python and pandas write NaN, hand-made JSON has raw tabs, and a cut tweet may end in half an emoji.
LENIENT_JSON = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def parse_json(source: str) -> Any:
    try:
        try:
            return msgspec.json.decode(source)
        except msgspec.DecodeError:
            return LENIENT_JSON.decode(_without_last_comma(source.lstrip("\ufeff").rstrip().removesuffix(",")))
    except RecursionError:
        raise RecordError(TOO_DEEP) from None
    except ValueError as error:
        raise broken_json(error) from None


def _without_last_comma(source: str) -> str:
    return source[:-1].rstrip().removesuffix(",") + "}" if source.endswith("}") else source


def broken_json(error: ValueError) -> RecordError:
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return RecordError(f"not valid JSON: {cause[0].lower()}{cause[1:]}")


def as_fields(record: object) -> Fields:
    if not isinstance(record, dict | Mapping):
        raise RecordError('a record must be a JSON object, such as {"text": "..."}')
    return record


def spellings(name: str) -> tuple[str, ...]:
    """The keys that stand for a field, best first."""
    return tuple(dict.fromkeys([name, name.lower(), name.capitalize(), name.upper()])) if name else ()


def getter(path: str) -> Callable[[Any], Any]:
    """A function that gives a record's value at a dotted path, or None. A key may itself hold dots."""
    keys = spellings(path)
    head, _, rest = path.partition(".")
    outer, inner = (getter(head), getter(rest)) if rest else (None, None)

    def get(record: Any) -> Any:
        for key in keys:
            if key in record:
                return record[key]
        if outer and inner:
            if isinstance(value := outer(record), list):
                value = {str(index): item for index, item in enumerate(value)}
            return inner(value) if isinstance(value, Mapping) else None
        return None

    return get


def listed(record: Fields) -> str:
    """A record's fields, with those one level down, for a message."""
    paths: list[str] = []
    for key, value in islice(record.items(), 30):
        paths += [f"{key}.{inner}" for inner in islice(value, 30)] if isinstance(value, dict) and value else [str(key)]
    return whole(", ".join(path[:60] for path in paths[:30])) or "none"


def plain(value: Any) -> Any:
    """A value of NumPy or pandas as Python's own, and their marks for a missing one as None."""
    if value is None or type(value) in (str, int, datetime):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "item") and getattr(value, "shape", None) == ():
        value = (value.astype("datetime64[us]") if value.dtype.kind == "M" else value).item()
    if not isinstance(value, Collection) and str(value) in ("nan", "NaT", "<NA>"):
        return None
    return value.to_pydatetime(warn=False) if hasattr(value, "to_pydatetime") else value


def whole(text: str) -> str:
    """The text without lone surrogates, which UTF-8 can't hold."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
