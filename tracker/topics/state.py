"""All that an engine knows, as plain arrays.

Texts are numbered by position, from 1. Words and topics live in slots, which are reused; a topic's id never is.
Rings have a power of two for their length. Fields called `tally` are scratch space, and are 0 between steps.
"""

from typing import Any, NamedTuple

import numpy as np

from tracker.compiled import Array
from tracker.text.words import SPELLING_BYTES

NONE = -1

SIGNATURE_WORDS = 128  # in a row of H
TOTAL_WORDS = 512  # in a row of WᵀX, which is cut to half when it is full
PARTNERS = 4  # in a row of WᵀW
MIXED_TOPICS = 4  # in a row of W
ARRIVALS = 32
EXAMPLES = 5
KEYWORDS = 10
WORDING_BYTES = 480
BINS = 200
DAY_PARTS = 4
RHYTHM_PARTS = 8 * DAY_PARTS
CLOCK_READINGS = 5

# The engine's phase.
COLLECTING, REHEARSING, SEATING, RUNNING = range(4)
# A text's status, in the order of records.Status.
MATCHED, EMERGING, ADOPTED, EMPTY = range(4)
# A topic's state. One that is gone keeps its slot while texts in the window may name it.
LIVE, RETIRED, GONE, FREE = range(4)

i1, i4, i8, u1, u8, f4, f8, flag = np.int8, np.int32, np.int64, np.uint8, np.uint64, np.float32, np.float64, np.bool_


def record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


SETTINGS = record(
    window_texts=i8,  # the window's size where texts have no times
    window_least=i8,  # where they have, it holds at least this many,
    window_seconds=f8,  # and all of this span,
    window_limit=i8,  # but never more than this many
    review_every=i8,
    starting_set=i8,
    tfidf=flag,
    quantile=f8,
    min_support=i8,
    min_lift=f8,
    update_every=i8,
    emergence_threshold=f8,  # NaN: calibrated
    separation_threshold=f8,
    epsilon=f8,
    retire_seconds=f8,
    sensitivity=f8,
    max_topics=i8,
)

STREAM = record(
    phase=i8,
    read=i8,  # the position of the last text that was taken in,
    placed=i8,  # of the last that was placed among the topics,
    oldest=i8,  # and of the first in the window
    collected=i8,
    cells_used=i8,
    words_used=i8,
    topics_used=i8,
    free_topic=i8,
    live_topics=i8,
    retired_topics=i8,
    next_topic_id=i8,
    events=i8,
    counted=f8,  # the texts behind the words' counts
    time=f8,  # NaN until texts have times
    elapsed=f8,  # seconds that the clock has gone forward
    readings=(f8, CLOCK_READINGS),
    readings_taken=i8,
    readings_behind=i8,
    daily_texts=f8,
    shared=f8,  # the texts behind the topics' shares
    rhythm=(f4, RHYTHM_PARTS),
    day_part=i8,
    distances=(f4, BINS),
    crowding=(f4, BINS),
    distance_threshold=f8,
    crowding_factor=f8,
    birth_rate=f8,
    alarms=f8,
)

WORD = record(
    key=u8,
    form=u8,
    last_cell=i8,  # heads the chain of residuals that have it
    last_seen=i8,
    postings=(i4, 2),  # head the chains of live and of retired topics that have it
    tally=f4,
    texts=f4,
    count=f4,
    cased=f4,  # how often its letter case meant something,
    capitals=f4,  # and how often it was then capitalised
    spread=f4,
    follower=i4,
    leader=i4,
    follower_share=f4,
    leader_share=f4,
    votes=i1,
    admitted=flag,
    ignored=flag,  # no text has brought it since the user listed it
)

SPELLING = record(length=u1, letters=(u1, SPELLING_BYTES))

TEXT = record(
    first_cell=i8,
    author=u8,
    time=f8,
    elapsed=f8,
    size=i4,
    topic=i4,
    score=f4,
    tally=f4,
    status=i1,
    repeat=flag,  # a copy of an earlier text: it gets a topic, but is evidence of nothing
    counted=flag,  # its id has already added to a topic
    replaced=flag,  # its id came again, and the later text's assignment stands
)

# A word of a text in the window. Until the text is weighed, `residual` holds the word's count.
CELL = record(word=i4, weight=f4, residual=f4, text=i4, back=i4)

SEEN = record(key=u8, position=i8)

POSTING = record(word=i4, weight=f4, next=i4, previous=i4)

WORDING = record(length=i4, letters=(u1, WORDING_BYTES))  # keywords in UTF-8, a line each

TOPIC = record(
    id=i8,
    state=i8,
    since=i8,  # the position at which it took that state
    into=i8,  # for one that is gone, the slot that it merged into; for a free slot, the next free one
    parent=i8,  # id
    size=i8,  # of its row of H
    total_size=i8,
    mass=f8,  # its diagonal element of WᵀW
    taught=i8,
    taught_at_update=i8,
    length=f8,
    partners=(i4, PARTNERS),
    overlaps=(f4, PARTNERS),
    texts=i8,
    support=i8,
    first_position=i8,
    last_position=i8,
    first_time=f8,
    last_time=f8,
    share=f8,  # of the window, for pruning
    usual=f8,  # texts over the long run, for surges
    relevant_at=f8,  # when its share was last high enough
    rhythm=(f4, RHYTHM_PARTS),
    arrivals=(i8, ARRIVALS),
    arrival_times=(f8, ARRIVALS),
    arrived=i8,
    alarm_level=i8,
    alarm_position=i8,
    alarm_time=f8,
    examples=(i8, EXAMPLES),
    example_scores=(f4, EXAMPLES),
    example_prints=(i8, EXAMPLES),
    told=(i4, KEYWORDS),
    taught_when_told=i8,
    wording=WORDING,
)

# The part of a topic that every text reads.
STANDING = record(tally=f4, prior=f4, recent=f4, lately=f4)


class State(NamedTuple):
    settings: Array  # one SETTINGS
    stream: Array  # one STREAM
    words: Array  # WORD by slot
    spellings: Array  # SPELLING by slot
    word_table: Array  # open addressing, from a word's key to its slot
    texts: Array  # ring of TEXT, by position
    cells: Array  # ring of CELL
    seen: Array  # SEEN, in buckets: the ids and fingerprints of the window's texts
    topics: Array  # TOPIC by slot
    standings: Array  # STANDING by slot
    signatures: Array  # H: a row of POSTING by slot
    totals: Array  # WᵀX: a row of TERM by slot
    # The rest holds nothing between calls, and is not saved.
    work: Array  # one scratch.WORK
    placements: Array  # output.PLACEMENT
    notices: Array  # output.NOTICE
