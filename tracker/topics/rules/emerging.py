"""The emerging set is the remembered texts that have no topic. Average linkage finds a new text's cluster in it."""

import math

import numpy as np

from tracker.compiled import Array, step
from tracker.compiled.layout import f4, i4, record
from tracker.compiled.stack import local_array
from tracker.linalg.linkage import join_closest
from tracker.linalg.sparse import dot_marked, mark, unmark
from tracker.topics.model import Model
from tracker.topics.model.meanings import blended, cosine_between
from tracker.topics.model.norms import meaning_spread
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import INDEXED_WORDS, NEIGHBOURS, Window, meaning_at, text_at, topic_at, vector_of

CLUSTER_TEXTS = NEIGHBOURS + 1
_SPARE_TEXTS = 4  # that linkage looks at beyond the support that is needed
_SAME_WORDS = 0.8  # the part of their words that near-duplicates share
_FURTHER_JOINS = 0.7  # of the cosine at which the cluster reached its support
_WORD_COST = 1.75  # the log of the number of words in a text that chance could have shared as well
_UNSEEN_TEXTS = 200  # without the word, so that rarity means something among a stream's first texts
_MEANING_SLOPE = 1.4
_MOST_WORDS = CLUSTER_TEXTS * INDEXED_WORDS

_LINKAGE = record(
    cosines=(f4, (CLUSTER_TEXTS, CLUSTER_TEXTS)),
    linked=(f4, (CLUSTER_TEXTS, CLUSTER_TEXTS)),
    cluster_of=(i4, CLUSTER_TEXTS),
    sizes=(i4, CLUSTER_TEXTS),
)


@step
def _free_neighbours(window: Window, position: int, least_cosine: float, most: int, members: Array) -> int:
    text, count = text_at(window, position), 1
    members[0] = position
    for i in range(text.neighbours):
        other = position + text.near[i].index
        if count < most and text.near[i].weight >= least_cosine and topic_at(window, other) == NONE:
            members[count], count = other, count + 1
    return count


@step
def _compare(window: Window, places: Array, members: Array, cosines: Array) -> int:
    """Fill in the lower triangle. Near-duplicates by one author are dropped; returns how many texts remain."""
    kept = 0
    for i in range(len(members)):
        text, is_distinct = text_at(window, members[i]), True
        terms = vector_of(window, text)
        mark(places, terms)
        for j in range(kept):
            other = text_at(window, members[j])
            by_words, shared = dot_marked(places, terms, vector_of(window, other))
            by_meaning = cosine_between(meaning_at(window, members[i]), meaning_at(window, members[j]))
            cosines[kept, j] = blended(by_words, by_meaning)
            is_distinct &= shared < _SAME_WORDS * max(text.length, other.length) or text.author != other.author
        unmark(places, terms)
        members[kept] = members[i]
        kept += is_distinct
    return kept


@step
def find_cluster(
    window: Window, places: Array, position: int, support: int, most_spread: float, members: Array
) -> tuple[int, float]:
    """List the text's cluster in `members`, itself first. Returns its size, or 0, and its spread d_γ."""
    work, most = local_array(1, _LINKAGE)[0], min(support + _SPARE_TEXTS, CLUSTER_TEXTS)
    count, least_cosine = _free_neighbours(window, position, 0.8 * (1 - most_spread), most, members), 1 - most_spread
    count = _compare(window, places, members[:count], work.cosines) if count >= support else 0
    for i in range(count):
        work.cluster_of[i], work.sizes[i] = i, 1
        for j in range(i):
            work.linked[i, j] = work.cosines[i, j]
    size, floor = 0, 0.7 * least_cosine
    for _ in range(count - 1 if count >= support else 0):
        joined, cosine = join_closest(work.linked, work.cluster_of, work.sizes, count, floor)
        if joined == NONE:
            break
        if size < support <= work.sizes[0]:
            floor = max(floor, _FURTHER_JOINS * cosine)
        size = int(work.sizes[0])
    if size < support:
        return 0, 1.0
    size, total = 0, 0.0
    for i in range(count):
        if work.cluster_of[i] == 0:
            members[size], size = members[i], size + 1
            for j in range(i):
                total += work.cosines[i, j] * (work.cluster_of[j] == 0)
    spread = max(1 - total / (size * (size - 1) / 2), 0.0)
    return size if spread <= most_spread else 0, spread


@step
def _shared_meaning(window: Window, members: Array, spread: float) -> float:
    """The log of the odds against their meanings being so alike. The tail of chance cosines is about exponential."""
    total = 0.0
    for i in range(len(members) if len(window.meanings) > 1 else 0):
        for j in range(i):
            total += max(cosine_between(meaning_at(window, members[i]), meaning_at(window, members[j])), 0.0)
    return max(_MEANING_SLOPE * 2 * total / len(members) / spread - (len(members) - 1), 0.0)


@step
def surprise_of(model: Model, members: Array) -> float:
    """The log of the odds against the texts sharing their words or their meaning, so close together, by chance."""
    window, vocabulary = model.window, model.vocabulary
    words, places, count, span = local_array(_MOST_WORDS, np.int32), vocabulary.places, 0, 1
    for i in range(len(members)):
        terms, span = vector_of(window, text_at(window, members[i])), max(span, members[0] - members[i])
        for j in range(min(len(terms), INDEXED_WORDS)):
            words[count] = terms[j].index
            count += places[terms[j].index] == 0
            places[terms[j].index] += 1
    shared, size, stream_texts = 0.0, len(members), vocabulary.totals[0].texts + _UNSEEN_TEXTS
    for i in range(count):
        texts, places[words[i]] = float(places[words[i]]), 0
        if texts > 1:
            ways = math.lgamma(size + 1.0) - math.lgamma(texts + 1) - math.lgamma(size - texts + 1)
            rarity = math.log(stream_texts / (max(vocabulary.words[words[i]].texts, texts) + 0.5))
            shared += max(0.0, (texts - 1) * rarity - ways - _WORD_COST)
    shared = max(shared, _shared_meaning(window, members, meaning_spread(model.norms[0])))
    return shared - (size - 1) * math.log(max(span / (size - 1), 1.0))
