"""All that an engine knows, as plain arrays.

Texts are numbered by position, from 1. Words and topics live in slots, which are reused; a topic's id never is.
Rings have a power of two for their length. Tallies are scratch space for sums, and are 0 between steps.
"""

from typing import NamedTuple

from tracker.compiled import Array
from tracker.compiled.layout import f4, f8, flag, i1, i4, i8, record, u1, u2, u4, u8
from tracker.text.words import SPELLING_BYTES

NONE = -1

SIGNATURE_WORDS = 96  # in a row of H
POSTINGS_PER_TOPIC = 3 * SIGNATURE_WORDS
TOTAL_WORDS = 512  # in a row of WᵀX, which is cut to half when it is full
PARTNERS = 4  # in a row of WᵀW
MIXED_TOPICS = 4  # in a row of W
ARRIVALS = 32
EXAMPLES = 5
KEYWORDS = 10
TOLD_WORDS = 5
WORDING_BYTES = 480
BINS = 200
DAY_PARTS = 4
RHYTHM_PARTS = 8 * DAY_PARTS
CLOCK_READINGS = 5
REVIEW_TEXTS = 64

# The engine's phase.
COLLECTING, REHEARSING, SEATING, RUNNING = range(4)
# A text's status, in the order of records.Status.
MATCHED, EMERGING, ADOPTED, EMPTY = range(4)
# A topic's state. One that is gone keeps its slot while texts in the window may name it.
LIVE, RETIRED, GONE, FREE = range(4)

SETTINGS = record(
    window_texts=i8,  # the window's size where texts have no times
    window_least=i8,  # where they have, it holds at least this many,
    window_seconds=f8,  # and all of this span,
    window_limit=i8,  # but never more than this many
    starting_set=i8,
    tfidf=flag,
    quantile=f8,
    min_support=i8,
    min_lift=f8,
    update_every=i8,
    emergence_threshold=f8,  # 0: calibrated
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
    collected=i8,  # usable texts of the starting set
    cells_used=i8,
    words_used=i8,
    postings_used=i8,
    topics_used=i8,
    free_topic=i8,
    live_topics=i8,
    retired_topics=i8,
    next_topic_id=i8,
    events=i8,
    # What the words' counts are counts of.
    texts=f8,
    weighed_texts=f8,
    tokens=f8,
    token_pairs=f8,
    # The clock.
    time=f8,  # NaN until texts have times
    elapsed=f8,  # seconds that it has gone forward
    readings=(f8, CLOCK_READINGS),
    readings_taken=i8,
    readings_behind=i8,
    last_dated=i8,  # the position of the last text with a time,
    last_tick=i8,  # and of the last that moved the clock
    has_times=flag,
    day_part=i8,
    rhythm=(f4, RHYTHM_PARTS),  # ring of texts by part of the day
    # What the stream is like,
    distances=(f4, BINS),
    third_cosines=(f4, BINS),
    returns=f8,  # of known words,
    early_returns=f8,  # and those far sooner than their rate
    variety=f8,  # the effective number of topics
    birth_rate=f8,
    daily_texts=f8,
    recent=f8,  # all texts, faded as the standings' fields of these names are
    share=f8,
    usual=f8,
    usual_seconds=f8,  # the time that they took
    placed_elapsed=f8,
    # and the thresholds that follow from that.
    distance_threshold=f8,
    match_score=f8,
    emergence_threshold=f8,
    separation_threshold=f8,
    merge_cosine=f8,
    fade_merge_cosine=f8,
    repeat_power=f8,
    share_limit=f8,
    unmixing=f8,
    least_cosine=f8,
)

# A run of the postings.
BLOCK = record(start=u4, size=u2, room=u2)

WORD = record(
    key=u8,
    last_cell=i8,  # heads the chain of residuals that have it
    blocks=(BLOCK, 2),  # of the live and of the retired topics that have it
    spread=f4,  # the sum of its column of H
    texts=f4,
    count=f4,
    pairs=f4,  # of its uses within one text
    prominent=f4,  # texts in which it has much weight
    lately=f4,  # the same, fading
    cased=f4,  # how often its letter case meant something,
    capitals=f4,  # and how often it was then capitalised
    last_prominent=i8,
    last_seen=i8,
    form=u8,
    follower=i4,  # the words that most often stand next to it
    leader=i4,
    follower_share=f4,
    leader_share=f4,
    sightings=i1,  # behind those shares
    votes=i1,  # for its form
    admitted=flag,  # to H
    ignored=flag,  # the user has listed it since a text last brought it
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
    status=i1,
    repeat=flag,  # a copy of an earlier text: it gets a topic, but is evidence of nothing
    counted=flag,  # its id has already added to a topic
    replaced=flag,  # its id came again, and the later text's assignment stands
)

# A word of a text in the window. Until the text is weighed, `residual` holds the word's count.
CELL = record(word=i4, weight=f4, residual=f4, text=i4, back=i4)

SEEN = record(key=u8, position=i8)

SIGNATURE_TERM = record(word=i4, weight=f4)

POSTING = record(topic=u4, weight=f4)

WORDING = record(length=i4, letters=(u1, WORDING_BYTES))  # keywords in UTF-8, a line each

TOPIC = record(
    id=i8,
    since=i8,  # the position at which it took its state
    into=i8,  # for one that is gone, the slot that it merged into; for a free slot, the next free one
    parent=i8,  # id
    size=i8,  # of its row of H
    total_size=i8,  # of its row of WᵀX
    partners=(i4, PARTNERS),  # the largest other elements of its row of WᵀW
    partner_ids=(i8, PARTNERS),
    overlaps=(f4, PARTNERS),
    taught=i8,  # texts in those sums
    taught_at_update=i8,
    texts=i8,
    support=i8,  # texts, less copies
    first_position=i8,
    last_position=i8,
    first_time=f8,
    last_time=f8,
    alarm_level=i8,  # of its latest burst
    alarm_position=i8,
    alarm_time=f8,
    news_position=i8,  # of its last event with a severity
    news_time=f8,
    example_scores=(f4, EXAMPLES),
    examples=(i8, EXAMPLES),  # positions
    example_prints=(i8, EXAMPLES),
    arrived=i8,
    arrivals=(i8, ARRIVALS),  # the positions of its latest texts, newest first
    arrival_times=(f8, ARRIVALS),
    rhythm=(f4, RHYTHM_PARTS),
    told=(i4, TOLD_WORDS),  # its heaviest words at its last event
    told_in_surge=(i4, TOLD_WORDS),
    taught_when_told=i8,
    wording=WORDING,
)

# The part of a topic that every text or every review reads.
STANDING = record(
    prior=f4,
    state=i4,
    # Its texts, fading at four speeds.
    lately=f4,
    recent=f4,
    share=f4,
    usual=f4,
    relevant_at=f8,  # when its share was last high enough
)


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
    signatures: Array  # H: a row of SIGNATURE_TERM by slot
    postings: Array  # Hᵀ: POSTING, in a block for each word
    totals: Array  # WᵀX: a row of TERM by slot
    # The rest holds nothing between calls, and is not saved.
    word_tallies: Array  # by slot
    text_tallies: Array  # by age
    work: Array  # one scratch.WORK
    placements: Array  # output.PLACEMENT
    notices: Array  # output.NOTICE
