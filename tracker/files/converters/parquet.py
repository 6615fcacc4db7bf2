"""Parquet to JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from tracker.errors import UserError
from tracker.files.fields import spellings

try:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile
except ImportError:
    raise UserError('is a Parquet file, which needs an extra: run pip install ".[parquet]" in a clone.') from None

_ROWS_AT_ONCE = 128


def parts(path: Path, vectors: str) -> Iterator[tuple[str, Iterable[bytes]]]:
    yield "", _lines(ParquetFile(path.open("rb"), buffer_size=2**16, pre_buffer=False), spellings(vectors))


def _lines(file: Any, vectors: tuple[str, ...]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder(enc_hook=str).encode_lines
    columns = [field.name for field in file.schema_arrow if field.name in vectors or not _is_vector(field.type)]
    for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
        values = zip(*map(_values, batch.columns), strict=True)
        yield encode([dict(zip(batch.schema.names, row, strict=True)) for row in values])


def _is_vector(kind: Any) -> bool:
    """Embeddings that nobody reads would be most of the work."""
    return bool(pa.types.is_nested(kind) and kind.num_fields == 1 and pa.types.is_floating(kind.field(0).type))


def _values(column: Any) -> list[Any]:
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):  # as Hive and Impala write strings
        return [value and value.decode(errors="replace") for value in column.to_pylist()]
    column = column.cast(_without_nanoseconds(column.type), safe=False)
    try:
        return list(column.to_pylist(maps_as_pydicts="lossy"))
    except (ValueError, OverflowError):
        return list(map(_value, column))


def _value(scalar: Any) -> Any:
    """One that Python can't hold, such as a date past 9999, matters only if its field is read."""
    try:
        return scalar.as_py(maps_as_pydicts="lossy")
    except (ValueError, OverflowError):
        return [f"a {scalar.type} out of range"]


def _without_nanoseconds(kind: Any) -> Any:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_nanoseconds(field.type)) for field in kind])
    return pa.timestamp("us", kind.tz and "UTC") if pa.types.is_timestamp(kind) and kind.unit == "ns" else kind
