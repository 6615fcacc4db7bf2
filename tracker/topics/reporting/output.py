"""What the kernels hand out: placements, which become assignments, and notices, which become events."""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, flag, i1, i8, record
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.profile import terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import EXAMPLES, TOLD_WORDS, WORDING
from tracker.topics.model.window import ADOPTED, MATCHED, text_at
from tracker.topics.reporting.examples import rank_examples
from tracker.topics.reporting.keywords import copy_wording, keywords_have_moved, write_keywords
from tracker.topics.reporting.trace import Trace
from tracker.topics.rules.fitting import MIXED_TOPICS

# A notice's kind, in the order of records.EventKind.
EMERGED, SURGED, CHANGED, MERGED, FADED, REVIVED, GROUPED = range(7)
NO_SEVERITY, LOW, MEDIUM, HIGH = range(4)

PLACEMENT = record(
    position=i8,
    cause=i8,  # the position of the text whose arrival led to it
    time=f8,
    previous=i8,  # as in history.Placements
    topics=(i8, MIXED_TOPICS),  # ids
    shares=(f8, MIXED_TOPICS),  # of their weights
    distance=f8,
    count=i1,
    status=i1,
)

NOTICE = record(
    kind=i8,
    number=i8,
    topic=i8,
    theme=i8,
    position=i8,
    time=f8,
    support=i8,
    severity=i8,
    initial=flag,
    other=i8,  # the id of the parent, or of the topic merged into
    figures=(f8, 5),  # those of records.Evidence or records.Rates
    texts=i8,
    first_position=i8,
    last_position=i8,
    first_time=f8,
    last_time=f8,
    examples=(i8, EXAMPLES),
    example_scores=(f4, EXAMPLES),
    wording=WORDING,
    label_wording=WORDING,  # the keywords that it is known by
    other_wording=WORDING,  # its earlier keywords, or those of its new theme
)

PROGRESS = record(
    taken=i8,  # texts of the batch
    placements=i8,
    notices=i8,
    is_silent=flag,  # a rehearsal: nothing is handed out
)


class Output(NamedTuple):
    progress: Array
    placements: Array
    notices: Array
    trace: Trace

    @classmethod
    def open(cls, placements: int, notices: int, trace: Trace) -> "Output":
        return cls(np.zeros(1, PROGRESS), np.zeros(placements, PLACEMENT), np.zeros(notices, NOTICE), trace)


@step
def _rounded(value: float) -> float:
    return round(value * 10_000) / 10_000


@step
def write_fit(row: Record, status: int, fit: Record, details: Array) -> None:
    row.status, row.distance, row.topics[0] = status, _rounded(fit.distance), NONE
    row.count = fit.count if status in (MATCHED, ADOPTED) else 0
    total = others = 0.0
    for i in range(row.count):
        row.topics[i] = details[fit.slots[i]].id
        total += fit.weights[i]
    for i in range(1, row.count):
        row.shares[i] = _rounded(fit.weights[i] / total)
        others += row.shares[i]
    row.shares[0] = _rounded(1 - others)


@step
def add_placement(model: Model, output: Output, position: int, previous: int, fit: Record) -> None:
    """Give out a text's status, with the topics of `fit` if it has a topic."""
    progress, text = output.progress[0], text_at(model.window, position)
    if not progress.is_silent:
        row = output.placements[progress.placements]
        progress.placements += 1
        row.position, row.cause, row.time, row.previous = position, model.window.bounds[0].read, text.time, previous
        write_fit(row, int(text.status), fit, model.topics.details)


@step
def describe(model: Model, slot: int, notice: Record, told: Array) -> None:
    detail, profile, theme = model.topics.details[slot], model.topics.profiles[slot], model.topics.standings[slot].theme
    notice.topic, notice.theme = detail.id, NONE if theme == NONE else model.topics.details[theme].id
    notice.position, notice.time = model.window.bounds[0].read, model.clock[0].time
    notice.support, notice.texts = max(profile.count, 1), detail.texts
    notice.severity, notice.initial, notice.other = NO_SEVERITY, False, NONE
    notice.first_position, notice.last_position = detail.first_position, detail.last_position
    notice.first_time, notice.last_time = detail.first_time, detail.last_time
    for i in range(EXAMPLES):
        notice.examples[i], notice.example_scores[i] = detail.examples[i], detail.example_scores[i]
    if not write_keywords(model, profile, notice.wording, told) and detail.wording.length:
        copy_wording(detail.wording, notice.wording)
    copy_wording(detail.wording if detail.wording.length else notice.wording, notice.label_wording)


@step
def add_notice(model: Model, output: Output, kind: int, slot: int) -> Record:
    """Raise an event about a topic as it stands. The caller adds what belongs to the kind.

    The topic keeps its label until its heaviest words have moved.
    """
    progress, detail, counts = output.progress[0], model.topics.details[slot], model.topics.counts[0]
    notice, told = output.notices[progress.notices], local_array(TOLD_WORDS, np.int32)
    if progress.is_silent:
        return notice
    progress.notices += 1
    counts.events += 1
    notice.kind, notice.number = kind, counts.events
    if kind in (EMERGED, CHANGED):
        rank_examples(model, slot)
    describe(model, slot, notice, told)
    if kind in (EMERGED, SURGED, REVIVED):
        detail.news_position, detail.news_time = notice.position, model.clock[0].elapsed
    profile = model.topics.profiles[slot]
    may_move = kind in (SURGED, REVIVED) and keywords_have_moved(model.vocabulary, terms_of(profile), detail.told)
    if kind in (EMERGED, CHANGED) or may_move or not detail.wording.length:
        copy_wording(detail.wording, notice.other_wording)
        copy_wording(notice.wording, detail.wording)
        copy_wording(notice.wording, notice.label_wording)
        detail.count_when_told = profile.count
        for i in range(TOLD_WORDS):
            detail.told[i] = told[i]
    return notice
