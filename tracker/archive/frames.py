"""Data frames of pandas and Polars, in and out. Neither is imported until a frame is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, get_args

from tracker.errors import UserError

Library = Literal["pandas", "polars"]

# Said outright, or a column with gaps would be one of floats, and an empty one of nothing.
_INTEGERS = ("topic", "theme", "texts", "texts_before", "alarms")
_TIMES = ("timestamp", "first_time", "last_time")


def library_of(frame: object) -> Library | None:
    """None for what is no frame."""
    packages = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__ if kind.__name__.endswith("Frame")}
    return next((library for library in get_args(Library) if library in packages), None)


def records_of(frame: Any) -> list[dict[str, Any]]:
    if library_of(frame) == "polars":
        return list(frame.lazy().collect().to_dicts())
    named = [name for name in frame.index.names if name and name not in frame.columns]  # such as the time, or the id
    return list((frame.reset_index(named) if named else frame).to_dict("records"))


def frame_of(columns: Sequence[str], records: Iterable[Mapping[str, Any]], library: Library | None) -> Any:
    """Without a library, that which is installed."""
    installed = [name for name in get_args(Library) if library in (None, name) and find_spec(name)]
    if not installed:
        raise UserError("A frame needs the library pandas or polars: pip install pandas")
    module, rows = import_module(installed[0]), list(records)
    values = {name: [row.get(name) for row in rows] for name in columns}
    if installed[0] == "polars":
        types = dict.fromkeys(_INTEGERS, module.Int64) | dict.fromkeys(_TIMES, module.Datetime("us", "UTC"))
        return module.DataFrame([module.Series(name, own, types.get(name)) for name, own in values.items()])
    types = dict.fromkeys(_INTEGERS, "Int64") | dict.fromkeys(_TIMES, "datetime64[us, UTC]")
    return module.DataFrame({name: module.Series(own, dtype=types.get(name)) for name, own in values.items()})
