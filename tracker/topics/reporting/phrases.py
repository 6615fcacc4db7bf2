"""Where a group's latest texts use its heaviest words: in which phrases, and in which forms."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import i1, i4, i8, record, u1
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.forms import JOINED, SAMPLE_TOKENS, TELLING, marks_in, word_mark
from tracker.topics.model.tables import NONE
from tracker.topics.model.vocabulary import capital_share
from tracker.topics.model.window import text_at

CANDIDATES = 20
PHRASE_WORDS = 4
_MOST_USES = 192
_BUCKETS = 64
_PHRASE_SHARE = 0.45  # of either word's uses
_NAME_SHARE = 0.75  # of a phrase's uses, for a word that an earlier keyword has to be repeated in it

USES = record(
    count=i8,
    candidate=(i1, _MOST_USES),  # the word's place among the heaviest
    form=(i4, _MOST_USES),  # its mark
    joined=(u1, _MOST_USES),  # to the use before
    telling=(u1, _MOST_USES),
    totals=(u1, CANDIDATES),
    # The phrase in hand:
    length=i8,
    words=(i1, PHRASE_WORDS),
    found=i8,  # how often it was used,
    starts=(u1, _MOST_USES),  # and where
)


@step
def find_uses(model: Model, positions: Array, terms: Array, uses: Record) -> bool:
    """Returns whether any of the texts is remembered."""
    marks, buckets, has_texts = local_array(CANDIDATES, np.int32), local_array(_BUCKETS, np.int8), False
    buckets[:] = NONE
    for i in range(len(terms)):
        marks[i] = bucket = word_mark(model.vocabulary.words[terms[i].index].key)
        while buckets[bucket % _BUCKETS] != NONE:
            bucket += 1
        buckets[bucket % _BUCKETS], uses.totals[i] = i, 0
    uses.count = 0
    for i in range(len(positions)):
        if positions[i] < model.window.bounds[0].remembered or uses.count + SAMPLE_TOKENS > _MOST_USES:
            break
        text, follows = text_at(model.window, positions[i]), False
        has_texts |= text.sampled > 0
        for j in range(text.sampled):
            sample = int(text.sample[j])
            mark, form = marks_in(sample)
            bucket = mark
            while buckets[bucket % _BUCKETS] != NONE and marks[buckets[bucket % _BUCKETS]] != mark:
                bucket += 1
            candidate, at = buckets[bucket % _BUCKETS], uses.count
            if candidate != NONE:
                uses.candidate[at], uses.form[at], uses.count = candidate, form, at + 1
                uses.joined[at], uses.telling[at] = follows and sample & JOINED != 0, sample & TELLING != 0
                uses.totals[candidate] += 1
            follows = candidate != NONE
    return has_texts


@step
def _neighbour(uses: Record, start: int, leads: bool) -> int:
    """Of a use of the phrase; NONE if no candidate stands right before or after it."""
    joint = start if leads else start + uses.length
    return int(uses.candidate[joint - leads]) if joint < uses.count and uses.joined[joint] else NONE


@step
def _best_neighbour(words: Array, terms: Array, uses: Record, leads: bool) -> tuple[int, int]:
    """The word that belongs to the phrase on one side, or NONE, and how often it stands there."""
    counts, best = local_array(CANDIDATES, np.int32), NONE
    counts[:] = 0
    for i in range(uses.found):
        other = _neighbour(uses, int(uses.starts[i]), leads)
        if other != NONE:
            counts[other] += 1
            best = other if best == NONE or counts[other] > counts[best] else best
    for i in range(uses.length):
        best = NONE if best == uses.words[i] else best
    if best == NONE:
        return NONE, 0
    count, edge = int(counts[best]), terms[uses.words[0 if leads else uses.length - 1]].index
    is_name = min(capital_share(words[terms[best].index]), capital_share(words[edge])) > 0.3
    if terms[best].weight == 0:
        belongs = is_name and count >= max(_NAME_SHARE * uses.found, 3)
    else:
        belongs = count >= max(_PHRASE_SHARE * max(uses.found, int(uses.totals[best])), 2 if is_name else 3)
    return (best, count) if belongs else (NONE, 0)


@step
def take_phrase(words: Array, terms: Array, uses: Record, start: int) -> None:
    """Grow a phrase both ways from a term, as long as the texts use it whole. Terms of no weight are taken."""
    uses.length, uses.words[0], uses.found = 1, start, 0
    for i in range(uses.count):
        uses.starts[uses.found] = i
        uses.found += uses.candidate[i] == start and uses.found < _MOST_USES - 1
    while uses.length < PHRASE_WORDS and uses.found > 1:
        before, before_count = _best_neighbour(words, terms, uses, True)
        after, after_count = _best_neighbour(words, terms, uses, False)
        leads = before_count > after_count
        word, kept = before if leads else after, 0
        if word == NONE:
            break
        for i in range(uses.found):
            at = int(uses.starts[i])
            if _neighbour(uses, at, leads) == word:
                uses.starts[kept], kept = at - leads, kept + 1
        for i in range(uses.length if leads else 0, 0, -1):
            uses.words[i] = uses.words[i - 1]
        uses.words[0 if leads else uses.length] = word
        uses.found, uses.length = kept, uses.length + 1


@step
def usual_form(uses: Record, place: int) -> tuple[int, bool]:
    """The mark of the form that a word of the phrase has most often, or NONE, and whether its letter case is sure."""
    best, most, is_sure = NONE, 0, False
    for i in range(uses.found):
        form, votes, telling = uses.form[uses.starts[i] + place], 0, 0
        for j in range(i, uses.found if form != best else 0):
            at = uses.starts[j] + place
            votes += uses.form[at] == form
            telling += uses.form[at] == form and uses.telling[at] != 0
        if votes + 2 * telling > most:
            best, most, is_sure = int(form), votes + 2 * telling, telling > 0
    return best, is_sure
