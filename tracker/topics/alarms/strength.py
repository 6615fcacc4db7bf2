"""What a burst's texts are like, and so how much it speaks for an incident."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, i8, record
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, dot_marked, mark, normalise, sort_largest, unmark
from tracker.topics.alarms.bursts import Outlook, is_version, log_ratio, word_in_span
from tracker.topics.model import Model
from tracker.topics.model.incidents import LONGEST_BURST
from tracker.topics.model.profile import ARRIVALS
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import INDEXED_WORDS, Window, text_at, vector_of

_SHARED_WORDS = 6
_MOST_WORDS = ARRIVALS * INDEXED_WORDS
_NEARLY_ALL = 0.8  # of its texts
_BATCH_GAP = 90.0  # seconds
_RAREST = 1 / 5000
# A burst like this has the strength of its surprise.
_USUAL_COHESION, _USUAL_SHARE, _USUAL_SECONDS = 0.3, 0.06, 40_000.0
_SHORTEST = 7200.0  # seconds; no more haste counts

LIKENESS = record(
    cohesion=f8,  # the mean cosine between two of its texts
    sameness=f8,  # the share of their words that nearly all have
    words=i8,
    shared=(TERM, _SHARED_WORDS),  # the heaviest of those that several have, at unit length,
    uses=(i8, _SHARED_WORDS),  # and how many have each
    fits=(f4, ARRIVALS),  # each text's product with them
    lead=i8,  # the one that has risen most,
    word_surprise=f8,  # and by how much
    company=f8,  # how unlikely it is that the texts share the others by chance
)


@step
def _heaviest(window: Window, position: int) -> Array:
    return vector_of(window, text_at(window, position))[:INDEXED_WORDS]


@step
def compare_texts(window: Window, places: Array, members: Array, likeness: Record) -> None:
    summed, uses, length = local_array(_MOST_WORDS, TERM), local_array(_MOST_WORDS, np.int32), 0
    own_square = square = all_uses = common_uses = 0.0
    for i in range(len(members)):
        terms = _heaviest(window, members[i])
        for j in range(len(terms)):
            if not places[terms[j].index]:
                summed[length].index, summed[length].weight, uses[length] = terms[j].index, 0, 0
                places[terms[j].index] = length = length + 1
            place = places[terms[j].index] - 1
            summed[place].weight += terms[j].weight
            uses[place] += 1
            own_square += terms[j].weight * terms[j].weight
    repeated, count = local_array(_MOST_WORDS, TERM), 0
    for i in range(length):
        square, all_uses = square + summed[i].weight * summed[i].weight, all_uses + uses[i]
        common_uses += uses[i] * (uses[i] >= _NEARLY_ALL * len(members))
        repeated[count].index, repeated[count].weight = i, summed[i].weight * (uses[i] - 1) / uses[i]
        count += uses[i] > 1
    unmark(places, summed[:length])
    likeness.cohesion = max(square - own_square, 0.0) / (len(members) * (len(members) - 1))
    likeness.sameness, likeness.words = common_uses / all_uses, sort_largest(repeated, count, _SHARED_WORDS)
    shared = likeness.shared[: likeness.words]
    for i in range(len(shared)):
        shared[i].index, shared[i].weight = summed[repeated[i].index].index, repeated[i].weight
        likeness.uses[i] = uses[repeated[i].index]
    normalise(shared)
    mark(places, shared)
    for i in range(len(members)):
        likeness.fits[i] = dot_marked(places, shared, _heaviest(window, members[i]))[0]
    unmark(places, shared)


@step
def weigh_shared_words(model: Model, outlook: Outlook, burst: Record, likeness: Record) -> None:
    """A young topic's texts were chosen for being alike, so only its words can tell whether anything has risen."""
    likeness.lead, likeness.word_surprise, total, own = NONE, 0.0, 0.0, 0.0
    for i in range(likeness.words):
        word, uses = int(likeness.shared[i].index), int(likeness.uses[i])
        if not is_version(model.vocabulary.spellings[word]):
            count, expected = word_in_span(model, outlook, word, burst.span)
            surprise = log_ratio(count, burst.span, expected) * uses / max(count, uses)
            chance = max(expected / outlook.originals, _RAREST)
            company = max(log_ratio(uses, burst.count, chance) + math.log(chance), 0.0)
            total += company
            if surprise > likeness.word_surprise:
                likeness.lead, likeness.word_surprise, own = word, surprise, company
    likeness.company = total - own


@step
def voice_of(model: Model, tuning: Record, members: Array, i: int) -> float:
    """What a text counts beside the older ones, which follow it in `members`."""
    text, voice = text_at(model.window, members[i]), 1.0
    if text.author and model.vocabulary.totals[0].has_authors:
        for j in range(i + 1, len(members)):
            voice = tuning.same_author if text_at(model.window, members[j]).author == text.author else voice
    elif i + 1 < len(members) and model.clock[0].has_times:
        gap, norms = text.elapsed - text_at(model.window, members[i + 1]).elapsed, model.norms[0]
        # Where all texts come that fast, or times are only dates, there is no telling a batch.
        before = text_at(model.window, max(members[i] - 64, model.window.bounds[0].remembered))
        can_tell = norms.usual_seconds * 20 > _BATCH_GAP * norms.usual and before.elapsed < text.elapsed
        voice = tuning.batch if gap < _BATCH_GAP and can_tell else voice
    return voice


@step
def strength_of(tuning: Record, burst: Record, likeness: Record, seconds: float) -> float:
    """Its surprise, raised where its texts are alike, dense and quick. `seconds` is NaN without times."""
    took = _USUAL_SECONDS if math.isnan(seconds) else min(max(seconds, _SHORTEST), LONGEST_BURST)
    return (tuning.loose if burst.word != NONE else 1.0) * math.exp(
        (1 - tuning.word_part)
        * math.log(min(burst.surprise, tuning.cap * (likeness.word_surprise + likeness.company) + 1))
        + tuning.word_part * math.log(likeness.word_surprise + 1)
        + tuning.tightness * math.log((likeness.cohesion + 0.02) / _USUAL_COHESION)
        + tuning.density * math.log(burst.count / burst.span / _USUAL_SHARE)
        + tuning.haste * math.log(_USUAL_SECONDS / took)
    )
