"""The NMF update of H from all earlier texts, which are kept as the sums WᵀX and WᵀW."""

import math

from tracker.compiled import Array, Record, step
from tracker.linalg.sparse import keep_largest
from tracker.topics.index import link, unlink
from tracker.topics.signatures import add_term, collect_terms, spread_signature, store_signature
from tracker.topics.state import LIVE, PARTNERS, SIGNATURE_WORDS, TOTAL_WORDS, State

FAINT_WORD = 0.015  # against the heaviest
UPDATE_GROWTH = 0.2  # a young topic is updated each time it has grown by this much


@step
def _compact_totals(tallies: Array, topic: Record, totals: Array) -> None:
    count = 0
    for i in range(topic.total_size):
        count = add_term(tallies, totals, count, totals[i].index, totals[i].weight)
    collect_terms(tallies, totals, count)
    topic.total_size = keep_largest(totals, count, TOTAL_WORDS // 2)


@step
def add_to_totals(state: State, slot: int, terms: Array, size: int, scale: float) -> None:
    topic, totals = state.topics[slot], state.totals[slot]
    if topic.total_size + size > TOTAL_WORDS:
        _compact_totals(state.word_tallies, topic, totals)
    for i in range(size):
        term = totals[topic.total_size + i]
        term.index, term.weight = terms[i].index, scale * terms[i].weight
    topic.total_size += size


@step
def _add_overlap(topic: Record, partner: int, partner_id: int, overlap: float) -> None:
    least = 0
    for i in range(PARTNERS):
        if topic.partner_ids[i] == partner_id:
            topic.overlaps[i] += overlap
            return
        if topic.overlaps[i] < topic.overlaps[least]:
            least = i
    topic.partners[least], topic.partner_ids[least], topic.overlaps[least] = partner, partner_id, overlap


@step
def teach(state: State, size: int, fit: Record) -> None:
    """Add the text in `terms` to the sums of its main topic."""
    topic, weight = state.topics[fit.topics[0]], fit.weights[0]
    add_to_totals(state, fit.topics[0], state.work[0].terms, size, weight)
    topic.taught += 1
    for i in range(1, fit.count):
        _add_overlap(topic, fit.topics[i], state.topics[fit.topics[i]].id, weight * fit.weights[i])


@step
def found(state: State, slot: int, size: int, length: float, texts: int, weight: float) -> None:
    """Teach a topic its founding texts, each with this weight. Their sum is `length` times the vector in `terms`."""
    topic, terms = state.topics[slot], state.work[0].terms
    for i in range(size):
        state.words[terms[i].index].admitted = True
    add_to_totals(state, slot, terms, size, weight * length)
    topic.taught += texts
    update_signature(state, slot)


@step
def pool_sums(state: State, slot: int, other_slot: int) -> None:
    topic, other = state.topics[slot], state.topics[other_slot]
    _compact_totals(state.word_tallies, other, state.totals[other_slot])
    add_to_totals(state, slot, state.totals[other_slot], other.total_size, 1.0)
    topic.taught += other.taught


@step
def update_is_due(topic: Record, settings: Record) -> bool:
    return bool(topic.taught - topic.taught_at_update >= min(UPDATE_GROWTH * topic.taught, settings.update_every))


@step
def _solve_row(state: State, slot: int) -> int:
    """Put the admitted words of max(0, WᵀX - Σ WᵀW[j] H[j]) in `terms`: the least-squares row, given the others."""
    topic, totals, terms, words = state.topics[slot], state.totals[slot], state.work[0].terms, state.words
    _compact_totals(state.word_tallies, topic, totals)
    count = 0
    for i in range(topic.total_size):
        word = words[totals[i].index]
        terms[count].index, terms[count].weight = totals[i].index, totals[i].weight
        count += word.admitted & ~word.ignored
    for j in range(PARTNERS):
        partner = topic.partners[j]
        if (
            topic.overlaps[j] > 0
            and state.standings[partner].state == LIVE
            and state.topics[partner].id == topic.partner_ids[j]
        ):
            spread_signature(state, partner, state.stream[0].unmixing * topic.overlaps[j])
            for i in range(count):
                terms[i].weight = max(terms[i].weight - state.word_tallies[terms[i].index], 1e-6 * terms[i].weight)
            spread_signature(state, partner, 0.0)
        else:
            topic.overlaps[j] = 0
    return count


@step
def update_signature(state: State, slot: int) -> None:
    topic, terms = state.topics[slot], state.work[0].terms
    count, heaviest, kept = _solve_row(state, slot), 0.0, 0
    for i in range(count):
        heaviest = max(heaviest, terms[i].weight)
    for i in range(count):
        is_kept, root = terms[i].weight > FAINT_WORD * heaviest, math.sqrt(terms[i].weight)
        # To the power of 3/4, so that a topic is more than its first word.
        terms[kept].index, terms[kept].weight = terms[i].index, root * math.sqrt(root)
        kept += is_kept
    unlink(state, slot)
    store_signature(state, slot, kept, SIGNATURE_WORDS)
    link(state, slot)
    topic.taught_at_update = topic.taught
