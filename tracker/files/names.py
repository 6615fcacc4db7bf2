"""Files of documents for name disambiguation: grouping them by name, and cutting them into Kafka requests."""

import math
import re
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tracker.config import Config
from tracker.config.input import InputConfig
from tracker.config.names import NamesConfig
from tracker.errors import RecordError
from tracker.files.decoder import MAX_NAME_LENGTH, Decoder
from tracker.files.fields import Fields, getter, listed, parse_json, whole
from tracker.files.reader import Reader, Record, Rejection, rejection
from tracker.names.messages import Document, NameRequest
from tracker.names.parts import in_parts

Reject = Callable[[Rejection], None]

_NAME, _RANK, _URL, _TITLE, _AUTHORS = map(getter, ("name", "rank", "url", "title", "authors"))
_MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")  # as tables write it
_WHOLE_NUMBER = re.compile(r"#?([1-9]\d{0,2}(?:[,.' \xa0\u202f]\d{3})+|\d+)(?:[.,]0{0,2})?")
_AUTHOR_SEPARATOR = re.compile(r"[;|\n]| and ")
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")


def records_by_name(
    reader: Reader, reject: Reject, advance: Callable[[], None] = lambda: None
) -> dict[str, list[Record]]:
    """Under each name's first spelling. A name's records needn't be next to each other."""
    spellings: dict[str, str] = {}
    records: dict[str, list[Record]] = {}
    for record in reader.records():
        if isinstance(record, Rejection):
            reject(record)
            continue
        try:
            name = _name(record.fields)
            name = spellings.setdefault(" ".join(unicodedata.normalize("NFC", name).split()), name)
            records.setdefault(name, []).append(record)
        except RecordError as error:
            reject(rejection(record.number, record.line, error, ""))
        advance()
    return records


def _name(fields: Fields) -> str:
    if not isinstance(value := _NAME(fields), str | int) or not (name := str(value).strip()):
        raise RecordError(f"no name in the field name. The record's fields are: {listed(fields)}")
    if len(name) > MAX_NAME_LENGTH:
        raise RecordError(f"the name is longer than {MAX_NAME_LENGTH} characters")
    return whole(name)


class DocumentDecoder:
    """Records to documents that have an id, and their HTML as text."""

    def __init__(self, config: InputConfig) -> None:
        fields = replace(config.fields, timestamp="", stream="", author="", language="")
        self._decoder = Decoder(replace(config, fields=fields))

    def documents(self, records: Iterable[Record], reject: Reject) -> dict[int, Document]:
        """By record number. A document that comes again under its id counts once, at its best rank."""
        seen: dict[str | int, tuple[int, Document]] = {}
        for record in records:
            try:
                document = self._document(record)
                _, earlier = seen.setdefault(document.id, (record.number, document))
                if earlier is not document and replace(document, rank=earlier.rank) != earlier:
                    raise RecordError(f"another document of this name has the id {document.id}: give each its own")
                if document.rank is not None and (earlier.rank is None or document.rank < earlier.rank):
                    earlier.rank = document.rank
            except RecordError as error:
                reject(rejection(record.number, record.line, error, ""))
        return dict(seen.values())

    def _document(self, record: Record) -> Document:
        fields, text = record.fields, self._decoder.record(record.fields)
        return Document(
            text.id or str(record.number),
            text.text,
            rank=_rank(_RANK(fields)),
            url=_line(_URL(fields), "url"),
            title=_line(_TITLE(fields), "title"),
            authors=_authors(_AUTHORS(fields)),
        )


def _rank(value: object) -> float | None:
    written = str(value).strip().lower()
    if written in _MISSING:
        return None
    try:
        number = _WHOLE_NUMBER.fullmatch(written) if isinstance(value, str) else None
        rank = float(re.sub(r"\D", "", number[1]) if number else written)
    except ValueError:
        rank = math.nan
    if not 0 <= rank <= 1e15:
        raise RecordError(f"the rank must be a place in the search results, such as 1, not {written[:30]!r}")
    return rank


def _line(value: object, field: str) -> str | None:
    if not isinstance(value, str | int | float | None):
        raise RecordError(f"the {field} is not a string")
    written = str(value).strip()[:MAX_NAME_LENGTH]
    return None if written.lower() in _MISSING else whole(written)


def _authors(value: object) -> list[str] | None:
    """A list, or a table's cell: a list as JSON or Python writes it, or names with semicolons or commas."""
    if isinstance(value, str) and value.startswith("["):
        try:
            value = parse_json(value)
        except RecordError:
            value = ["".join(groups) for groups in _QUOTED.findall(str(value))]
    if isinstance(value, str):
        value = _AUTHOR_SEPARATOR.split(value) if ";" in value else _parted_by_commas(value)
    if not isinstance(value, list | None):
        raise RecordError("the authors are not a list of names")
    names = (_line(_NAME(each) if isinstance(each, dict) else each, "author") for each in value or [])
    return list(filter(None, names)) or None


def _parted_by_commas(cell: str) -> list[str]:
    """Two people are `Ann Lee, Bo Chen`, and one is `Lee, Ann Marie` or `van der Berg, Ann`."""
    names: list[str] = []
    for written in _AUTHOR_SEPARATOR.split(cell):
        pieces = written.split(",")
        lengths = [len(piece.split()) for piece in pieces]
        names += [written] if lengths[0] == 1 or lengths[1:] == [1] else pieces
    return names


def read_names(path: Path, config: Config, reject: Reject) -> Iterator[tuple[str, list[tuple[Fields, Document]]]]:
    """Each name that has a usable document, with its documents and the fields that they came from."""
    with Reader(path, config.input) as reader:
        by_name = records_by_name(reader, reject)
    decoder = DocumentDecoder(config.input)
    for name in list(by_name):
        records = by_name.pop(name)
        if documents := decoder.documents(records, reject):
            yield name, [(each.fields, documents[each.number]) for each in records if each.number in documents]


def holds_names(path: Path, config: Config) -> bool:
    """Whether the first records have a name and no time. Texts for the daemon may have a name too, but then a time."""
    time_of, stream_of = getter(config.input.fields.timestamp), getter(config.input.fields.stream)
    with Reader(path, config.input) as reader:
        first = [record.fields for record in islice(reader.records(), 20) if isinstance(record, Record)]
    named = sum(bool(_NAME(fields)) and not (time_of(fields) or stream_of(fields)) for fields in first)
    return 2 * named > len(first)


def request_parts(path: Path, config: Config, max_bytes: int, reject: Reject) -> Iterator[tuple[bytes, bytes]]:
    """The keys and values of one request for each name. Settings left at their defaults are the worker's to choose."""
    chosen = {key: getattr(config.names, key) for key in ("method", "k", "ranking")}
    chosen = {key: value for key, value in chosen.items() if value != getattr(NamesConfig(), key)}
    for name, documents in read_names(path, config, reject):
        key = uuid.uuid4().hex
        request = NameRequest(name, [document for _, document in documents], key, **chosen)
        for part in in_parts(request, max_bytes - len(key)):
            yield key.encode(), msgspec.json.encode(part)
