"""Space for the kernels to work in, since they allocate nothing."""

from tracker.compiled.layout import f4, f8, i4, i8, record
from tracker.linalg.sparse import TERM
from tracker.topics.state import KEYWORDS, MIXED_TOPICS, TOTAL_WORDS

MAX_TOKENS = 20_000  # of a text; the rest is not read
MAX_TOPIC_SLOTS = 1 << 16
NEIGHBOURS = 16

# How the topics explain a vector: a row of W.
FIT = record(
    count=i8,
    topics=(i4, MIXED_TOPICS),  # slots, the main one first
    weights=(f8, MIXED_TOPICS),
    cosines=(f8, MIXED_TOPICS),
    gram=(f8, (MIXED_TOPICS, MIXED_TOPICS)),
    score=f8,
    distance=f8,
    third_cosine=f8,
)

# The texts near a new one, and the best cluster among them.
CLUSTER = record(
    texts=(i4, NEIGHBOURS),  # by age
    similarity=(f4, (NEIGHBOURS, NEIGHBOURS)),
    cluster_of=(i4, NEIGHBOURS),
    sizes=(i4, NEIGHBOURS),
    members=(i4, NEIGHBOURS),
    support=i8,
    cohesion=f8,
    surprise=f8,
)

# A vector's cosine to a topic, and the largest part that one word has in it.
OVERLAP = record(cosine=f4, peak=f4)

WORK = record(
    placements=i8,  # written so far
    notices=i8,
    taken=i8,  # texts of the batch
    fit=FIT,
    cluster=CLUSTER,
    chain=(i4, 2 * KEYWORDS),
    terms=(TERM, MAX_TOKENS + TOTAL_WORDS),  # by word
    near_topics=(TERM, MAX_TOPIC_SLOTS),
    near_texts=(TERM, MAX_TOPIC_SLOTS),
    topic_tallies=(OVERLAP, MAX_TOPIC_SLOTS),  # by slot
)
