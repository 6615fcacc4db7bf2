"""What a topic or a theme remembers of its latest alarm."""

from tracker.compiled import Record, step
from tracker.compiled.layout import f4, f8, i4, i8, record, u8
from tracker.topics.model.clock import DAY

LONGEST_BURST = 2 * DAY

INCIDENT = record(
    level=i8,  # its severity; 0 if there was none
    position=i8,  # when it began
    elapsed=f8,
    word=u8,  # the key of the word whose burst founded the topic, or 0
    texts=f4,  # so far, where those of one author or one batch count for less
    norm=f4,  # the row's share of the stream before it
    returns=i4,  # the alarms in a row that came on a schedule or from a template,
    usual_texts=f4,  # and the size of the biggest before this one
)


@step
def pool_incidents(incident: Record, other: Record) -> None:
    """Of two topics that merge. Alarms at about one time were for one incident; otherwise the later one stands."""
    if incident.level and other.level and abs(other.elapsed - incident.elapsed) < LONGEST_BURST:
        incident.level, incident.texts = max(incident.level, other.level), incident.texts + other.texts
    elif other.position > incident.position:
        incident.level, incident.texts = other.level, other.texts
        incident.position, incident.elapsed, incident.word = other.position, other.elapsed, other.word
