"""H, the topics' signatures: sparse unit rows behind an inverted index, and their update from WᵀX and WᵀW."""

from tracker.compiled import Array, Record, step
from tracker.linalg.sparse import keep_largest, normalise
from tracker.topics.state import LIVE, NONE, PARTNERS, SIGNATURE_WORDS, TOTAL_WORDS, State

KEPT_WORDS = 128.0
FAINT_WORD = 0.02
UNMIX = 1.0
UPDATE_GROWTH = 0.2
SIGNATURE_POWER = 1.0
MEMORY = 100000.0


@step
def _posting(signatures: Array, number: int) -> Record:
    return signatures[number >> 7, number & (SIGNATURE_WORDS - 1)]


@step
def link(state: State, slot: int) -> None:
    """Enter a topic in the index of its state, live or retired."""
    topic = state.topics[slot]
    for i in range(topic.size):
        posting = state.signatures[slot, i]
        word = state.words[posting.word]
        posting.next, posting.previous = word.postings[topic.state], NONE
        word.postings[topic.state] = slot * SIGNATURE_WORDS + i
        word.spread += posting.weight
        if posting.next != NONE:
            _posting(state.signatures, posting.next).previous = slot * SIGNATURE_WORDS + i


@step
def unlink(state: State, slot: int) -> None:
    topic = state.topics[slot]
    for i in range(topic.size):
        posting = state.signatures[slot, i]
        state.words[posting.word].spread -= posting.weight
        if posting.previous == NONE:
            state.words[posting.word].postings[topic.state] = posting.next
        else:
            _posting(state.signatures, posting.previous).next = posting.next
        if posting.next != NONE:
            _posting(state.signatures, posting.next).previous = posting.previous


@step
def find_near_topics(state: State, size: int, which: int) -> int:
    """List the cosines of the vector in `terms` to the live or retired topics that share a word with it."""
    terms, near, standings = state.work[0].terms, state.work[0].near_topics, state.standings
    count = 0
    for i in range(size):
        number, weight = state.words[terms[i].index].postings[which], terms[i].weight
        while number != NONE:
            posting, slot = _posting(state.signatures, number), number >> 7
            near[count].index = slot
            count += standings[slot].tally == 0
            standings[slot].tally += weight * posting.weight
            number = posting.next
    for i in range(count):
        standing = standings[near[i].index]
        near[i].weight, standing.tally = standing.tally, 0
    return count


@step
def spread_signature(state: State, slot: int, scale: float) -> None:
    """Write a row of H, scaled, to the words' tallies. A scale of 0 clears them."""
    for i in range(state.topics[slot].size):
        posting = state.signatures[slot, i]
        state.words[posting.word].tally = scale * posting.weight


@step
def dot_tallies(words: Array, vector: Array) -> float:
    """The product of the tallies with a text's cells or a row of H."""
    product = 0.0
    for i in range(len(vector)):
        product += vector[i].weight * words[vector[i].word].tally
    return product


@step
def add_term(words: Array, terms: Array, count: int, word: int, weight: float) -> int:
    """Add a positive weight to a sum that is kept in the words' tallies and listed in `terms`."""
    terms[count].index = word
    count += words[word].tally == 0
    words[word].tally += weight
    return count


@step
def collect_terms(words: Array, terms: Array, count: int) -> None:
    """Move that sum out of the tallies."""
    for i in range(count):
        word = words[terms[i].index]
        terms[i].weight, word.tally = word.tally, 0


@step
def _compact_totals(words: Array, topic: Record, totals: Array) -> None:
    count = 0
    for i in range(topic.total_size):
        count = add_term(words, totals, count, totals[i].index, totals[i].weight)
    collect_terms(words, totals, count)
    topic.total_size = keep_largest(totals, count, TOTAL_WORDS // 2)


@step
def add_to_totals(state: State, slot: int, terms: Array, size: int, scale: float) -> None:
    topic, totals = state.topics[slot], state.totals[slot]
    if topic.total_size + size > TOTAL_WORDS:
        _compact_totals(state.words, topic, totals)
    for i in range(size):
        term = totals[topic.total_size + i]
        term.index, term.weight = terms[i].index, scale * terms[i].weight
    topic.total_size += size


@step
def absorb_totals(state: State, slot: int, other: int) -> None:
    _compact_totals(state.words, state.topics[other], state.totals[other])
    add_to_totals(state, slot, state.totals[other], state.topics[other].total_size, 1.0)


@step
def add_overlap(topic: Record, partner: int, overlap: float) -> None:
    """Add to the topic's row of WᵀW, which keeps its largest elements."""
    chosen = 0
    for i in range(PARTNERS):
        if topic.partners[i] == partner:
            topic.overlaps[i] += overlap
            return
        if topic.overlaps[i] < topic.overlaps[chosen]:
            chosen = i
    topic.partners[chosen], topic.overlaps[chosen] = partner, overlap


@step
def update_is_due(topic: Record, settings: Record) -> bool:
    return bool(topic.taught - topic.taught_at_update >= min(UPDATE_GROWTH * topic.taught, settings.update_every))


@step
def update_signature(state: State, slot: int) -> None:
    """The NMF update of one row of H from all its texts so far: h = max(0, WᵀX - Σ WᵀW[j] H[j]). Leaves it in `terms`."""
    topic, totals, terms, words = state.topics[slot], state.totals[slot], state.work[0].terms, state.words
    _compact_totals(words, topic, totals)
    if topic.mass > MEMORY:
        for i in range(topic.total_size):
            totals[i].weight *= MEMORY / topic.mass
        for j in range(PARTNERS):
            topic.overlaps[j] *= MEMORY / topic.mass
        topic.mass = MEMORY
    for i in range(topic.total_size):
        terms[i].index, terms[i].weight = totals[i].index, totals[i].weight
    for j in range(PARTNERS):
        partner = topic.partners[j]
        if topic.overlaps[j] > 0 and state.topics[partner].state == LIVE:
            spread_signature(state, partner, UNMIX * topic.overlaps[j])
            for i in range(topic.total_size):
                terms[i].weight -= words[terms[i].index].tally
            spread_signature(state, partner, 0.0)
        else:
            topic.overlaps[j] = 0

    heaviest, count = 0.0, 0
    for i in range(topic.total_size):
        terms[i].weight *= words[terms[i].index].admitted and not words[terms[i].index].ignored
        heaviest = max(heaviest, terms[i].weight)
    for i in range(topic.total_size):
        if terms[i].weight > FAINT_WORD * heaviest:
            terms[count].index, terms[count].weight = terms[i].index, terms[i].weight ** SIGNATURE_POWER
            count += 1
    topic.taught_at_update = topic.taught
    if count == 0:
        count = topic.size
        for i in range(count):
            terms[i].index, terms[i].weight = state.signatures[slot, i].word, state.signatures[slot, i].weight
    unlink(state, slot)
    topic.size = keep_largest(terms, count, int(KEPT_WORDS))
    topic.length = normalise(terms, topic.size)
    for i in range(topic.size):
        state.signatures[slot, i].word, state.signatures[slot, i].weight = terms[i].index, terms[i].weight
    link(state, slot)
