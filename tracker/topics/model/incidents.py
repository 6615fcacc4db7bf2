"""What a topic or a theme remembers of its latest alarm, and a stream of them all."""

from tracker.compiled import Record, step
from tracker.compiled.layout import f4, f8, i4, i8, record, u8
from tracker.topics.model.clock import DAY

LONGEST_BURST = 2 * DAY

INCIDENT = record(
    level=i8,  # its severity; 0 if there was none
    position=i8,  # when it began
    elapsed=f8,
    word=u8,  # the key of the word that had risen most in the burst that founded the topic, or 0
    texts=f4,  # so far, where those of one author or one batch count for less
    norm=f4,  # the row's share of the stream before it
    returns=i4,  # how often in a row it came back on a schedule or from a template,
    usual_texts=f4,  # and the size of the biggest before this one
)

# What a stream's earlier bursts have been like.
HABITS = record(
    high_bar=f8,  # the logarithm of how much more than the least size an incident needs to be high
    batches=f8,  # the share of its texts that end a burst which came in a batch
    last_elapsed=f8,  # the clock's at its last alarm
    earliest=i8,  # the position of the first text that is recent enough for a burst
)


@step
def pool_incidents(incident: Record, other: Record) -> None:
    """Of two topics that merge. Alarms at about one time were for one incident; otherwise the later one stands."""
    if incident.level and other.level and abs(other.elapsed - incident.elapsed) < LONGEST_BURST:
        incident.level, incident.texts = max(incident.level, other.level), incident.texts + other.texts
    elif other.position > incident.position:
        incident.level, incident.texts = other.level, other.texts
        incident.position, incident.elapsed, incident.word = other.position, other.elapsed, other.word
