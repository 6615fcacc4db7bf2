"""What the kernels hand out: placements, which become assignments, and notices, which become events."""

from tracker.compiled import Record, step
from tracker.compiled.layout import f4, f8, flag, i1, i8, record
from tracker.topics.keywords import copy_wording, remember_words, write_keywords
from tracker.topics.signatures import load_signature
from tracker.topics.state import ADOPTED, EXAMPLES, MATCHED, MIXED_TOPICS, NONE, REHEARSING, WORDING, State

# A notice's kind, in the order of records.EventKind.
EMERGED, SURGED, CHANGED, MERGED, FADED, REVIVED = range(6)
NO_SEVERITY, LOW, MEDIUM, HIGH = range(4)

PLACEMENT = record(
    position=i8,
    cause=i8,  # the position of the text whose arrival led to it
    time=f8,
    previous=i8,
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
    earlier_wording=WORDING,
)


@step
def add_placement(state: State, position: int, text: Record, previous: int, fit: Record) -> None:
    """Give out a text's status, with the topics of `fit` if it has a topic."""
    work = state.work[0]
    row = state.placements[work.placements]
    work.placements += state.stream[0].phase != REHEARSING and not text.replaced
    row.position, row.cause, row.time, row.previous = position, state.stream[0].read, text.time, previous
    write_fit(state, row, text.status, fit)


@step
def write_fit(state: State, row: Record, status: int, fit: Record) -> None:
    row.status, row.distance, row.topics[0] = status, _rounded(fit.distance), NONE
    row.count = fit.count if status in (MATCHED, ADOPTED) else 0
    total = others = 0.0
    for i in range(row.count):
        row.topics[i] = state.topics[fit.topics[i]].id
        total += fit.weights[i]
    for i in range(1, row.count):
        row.shares[i] = _rounded(fit.weights[i] / total)
        others += row.shares[i]
    row.shares[0] = _rounded(1 - others)


@step
def _rounded(value: float) -> float:
    return round(value * 10_000) / 10_000


@step
def describe(state: State, slot: int, notice: Record) -> None:
    topic, stream = state.topics[slot], state.stream[0]
    notice.topic, notice.position, notice.time, notice.support = topic.id, stream.read, stream.time, topic.support
    notice.severity, notice.initial, notice.other, notice.texts = NO_SEVERITY, False, NONE, topic.texts
    notice.first_position, notice.last_position = topic.first_position, topic.last_position
    notice.first_time, notice.last_time = topic.first_time, topic.last_time
    for i in range(EXAMPLES):
        notice.examples[i], notice.example_scores[i] = topic.examples[i], topic.example_scores[i]
    write_keywords(state, load_signature(state, slot), notice.wording)


@step
def add_notice(state: State, kind: int, slot: int) -> Record:
    """Raise an event about a topic as it stands. The caller adds what belongs to the kind."""
    work, topic, stream = state.work[0], state.topics[slot], state.stream[0]
    notice = state.notices[work.notices]
    if stream.phase != REHEARSING:
        work.notices += 1
        stream.events += 1
    notice.kind, notice.number = kind, stream.events
    describe(state, slot, notice)
    if kind in (EMERGED, SURGED, REVIVED):
        topic.news_position, topic.news_time = stream.read, stream.elapsed
    if kind != SURGED:
        copy_wording(topic.wording, notice.earlier_wording)
        copy_wording(notice.wording, topic.wording)
        topic.taught_when_told = topic.taught
        remember_words(state, topic.size, topic.told)
    return notice
