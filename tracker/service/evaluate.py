"""Score the output of `replay` or `names` against the labels in its input."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from tracker.config import Config
from tracker.errors import RecordError, UserError
from tracker.evaluation.matching import learned_keywords, match_topics
from tracker.evaluation.names import score_names
from tracker.evaluation.scores import Truth, outcome_of, score_stream
from tracker.files.decoder import Decoder
from tracker.files.fields import getter
from tracker.files.names import read_labels
from tracker.files.reader import Reader, Record, Rejection
from tracker.files.results import ASSIGNMENTS, EVENTS, REJECTED
from tracker.names.messages import NameResult
from tracker.records import Assignment, Event

Line = TypeVar("Line")
Scores = dict[str, float | None]


def evaluate_replay(
    labelled: Path, folder: Path, config: Config, label_field: str, advance: Callable[[int, int | None], None]
) -> Scores:
    """`advance` is told the bytes of `labelled` read so far, and its size."""
    events = list(_lines(folder / EVENTS, Event))
    outcome = outcome_of(events, _lines(folder / ASSIGNMENTS, Assignment))
    rejections = folder / REJECTED
    rejected = {each.record for each in _lines(rejections, Rejection)} if rejections.exists() else set()

    decoder = Decoder(replace(config.input, fields=replace(config.input.fields, timestamp="")))
    label_of = getter(label_field)
    truth, true_keywords = [], {}
    with Reader(labelled, config.input) as reader:
        for record in reader.records():
            if (record.number if isinstance(record, Record) else record.record) in rejected:
                continue
            try:
                if isinstance(record, Rejection):
                    raise RecordError(record.reason)
                text = decoder.record(record.fields)
            except RecordError as error:
                raise UserError(f"{reader.name}, line {record.line}: {error}. Use the replay's settings.") from None
            label = _label(label_of(record.fields))
            truth.append(Truth(text.stream, text.id or str(record.number), label))
            if label not in true_keywords and isinstance(words := record.fields.get("label_keywords"), list):
                true_keywords[label] = list(map(str, words))
            if record.number % 2000 == 0:
                advance(reader.position, reader.size)
    if all(each.label is None for each in truth):
        raise UserError(f"No text of {labelled} has a label in the field {label_field}. Name it with --label-field.")

    scores: Scores = score_stream(truth, outcome, config.model.starting_set)._asdict()
    if true_keywords:
        matches = match_topics(learned_keywords(events), true_keywords.values())
        scores |= {"topic_precision": matches.precision, "topic_recall": matches.recall, "topic_f1": matches.f1}
    return scores | {"texts": len(truth), "rejected": len(rejected)}


def evaluate_names(labelled: Path, results: Path, config: Config, label_field: str) -> Scores:
    found = {each.name: [cluster.documents for cluster in each.clusters] for each in _lines(results, NameResult)}
    true = read_labels(labelled, config, label_field)
    return score_names(true, found)._asdict() | {"names": len(true)}


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _lines(path: Path, kind: type[Line]) -> Iterator[Line]:
    """The records of a file that this program wrote."""
    if not path.is_file():
        raise UserError(f"{path} is not there. Give the --out of `tracker replay` or `tracker names`.")
    decode = msgspec.json.Decoder(kind).decode
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if not line.isspace():
                    yield decode(line)
            except (ValueError, RecursionError) as error:
                raise UserError(f"{path}, line {number} is not a valid {kind.__name__}: {error}") from None
