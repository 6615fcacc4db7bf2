"""Brokers take a header name that isn't UTF-8, and kafka-python's consumer would never get past its record."""

from typing import Any

from kafka.record.default_records import DefaultRecordBatch
from kafka.record.util import decode_varint

_read_strictly = DefaultRecordBatch._read_msg


def tolerate_bad_header_names() -> None:
    """From now on, every consumer of this process reads such a name as question marks."""
    DefaultRecordBatch._read_msg = _read_record


def _read_record(batch: DefaultRecordBatch) -> Any:
    while True:
        try:
            return _read_strictly(batch)
        except UnicodeDecodeError as error:
            length, start = decode_varint(batch._buffer, batch._pos)
            at = batch._buffer.rindex(error.object, start, start + length)
            batch._buffer[at : at + len(error.object)] = b"?" * len(error.object)
