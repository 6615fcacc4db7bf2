"""The emerging set: the window's residuals behind an inverted index, and average linkage around each new one."""

import math

from tracker.compiled import Record, step
from tracker.linalg.linkage import join_closest
from tracker.linalg.sparse import sort_largest
from tracker.topics.scratch import NEIGHBOURS
from tracker.topics.signatures import add_term, collect_terms, spread_signature
from tracker.topics.state import State
from tracker.topics.weights import PROMINENT
from tracker.topics.window import cells_of, text_at

EXPLAINED_PART = 0.5  # a word with less than this part of its weight left counts as explained
CHAIN_STEPS = 20  # the latest texts looked at for each word, which bounds the cost in any window
NEIGHBOUR_COSINE = 0.8  # against that of T_E
NEIGHBOUR_COUNT = 10
SAME_WORDS = 0.8  # the part of their words that near-duplicates share
WORD_COST = 1.75  # the log of the number of words in a text that chance could have shared as well
LONE_EVIDENCE = 2.8  # is taken from the strongest word,
LONE_SUPPORTED = 12.0  # unless the others add this much
EVIDENCE_WORDS = 12.0  # the words of a long text go together, so no more than these count
_UNSEEN_TEXTS = 200  # without the word, so that rarity means something among a stream's first texts


@step
def enter_residual(state: State, position: int, fit: Record) -> None:
    """Index what the topics of `fit` leave unexplained of a text, as a unit vector."""
    text, words = text_at(state.texts, position), state.words
    cells = cells_of(state.cells, text)
    for i in range(len(cells)):
        cells[i].residual = cells[i].weight
    for k in range(fit.count):
        spread_signature(state, fit.topics[k], fit.weights[k])
        for i in range(len(cells)):
            cells[i].residual -= state.word_tallies[cells[i].word]
        spread_signature(state, fit.topics[k], 0.0)
    squares = 0.0
    for i in range(len(cells)):
        if cells[i].residual < EXPLAINED_PART * cells[i].weight:
            cells[i].residual = 0
        squares += cells[i].residual * cells[i].residual
    # What little is left of a well explained text stays little.
    scale = 1 / math.sqrt(max(squares, 0.25))
    for i in range(len(cells)):
        cell, word = cells[i], words[cells[i].word]
        cell.residual *= scale
        if cell.residual > PROMINENT:
            number = text.first_cell + i
            cell.text, cell.back = position & 0x7FFFFFFF, min(number - word.last_cell, 0x7FFFFFFF)
            word.last_cell = number


@step
def leave_emerging_set(state: State, text: Record) -> None:
    cells = cells_of(state.cells, text)
    for i in range(len(cells)):
        cells[i].residual = 0


@step
def member(state: State, i: int) -> Record:
    """The i-th text of the cluster that was found."""
    return text_at(state.texts, state.stream[0].placed - state.work[0].cluster.members[i])


@step
def tally_texts(state: State, word: int, weight: float, count: int, steps: int) -> int:
    """Add a word's part to the products with the latest residuals that have it, listed in `near_texts` by age."""
    near, cells, stream = state.work[0].near_texts, state.cells, state.stream[0]
    tallies, placed = state.text_tallies, stream.placed
    number, first = state.words[word].last_cell, text_at(state.texts, stream.oldest).first_cell
    while number >= first and steps > 0:
        cell = cells[number & (len(cells) - 1)]
        near[count].index = age = (placed - cell.text) & 0x7FFFFFFF
        count += tallies[age] == 0
        tallies[age] += weight * cell.residual
        number -= cell.back
        steps -= 1
    return count


@step
def _find_neighbours(state: State, position: int, least_cosine: float) -> int:
    """List the new text and those with the nearest residuals, by age, in `cluster.texts`."""
    near, cluster = state.work[0].near_texts, state.work[0].cluster
    cells, count, kept = cells_of(state.cells, text_at(state.texts, position)), 0, 0
    for i in range(len(cells)):
        if cells[i].residual > PROMINENT:
            count = tally_texts(state, cells[i].word, cells[i].residual, count, CHAIN_STEPS)
    for i in range(count):
        age = near[i].index
        cosine, state.text_tallies[age] = state.text_tallies[age], 0
        if cosine >= least_cosine and age > 0:
            text = text_at(state.texts, position - age)
            near[kept].index, near[kept].weight = age, cosine
            kept += not (text.repeat | text.replaced)
    kept = sort_largest(near, kept, min(NEIGHBOURS, max(NEIGHBOUR_COUNT, 2 * state.settings[0].min_support)) - 1)
    cluster.texts[0] = 0
    for i in range(kept):
        cluster.texts[i + 1] = near[i].index
    return kept + 1


@step
def _compare_neighbours(state: State, position: int, count: int) -> int:
    """Fill in the residuals' cosines. Near-duplicates by one author are dropped; returns how many texts remain."""
    cluster, tallies, kept = state.work[0].cluster, state.word_tallies, 0
    for candidate in range(count):
        text = text_at(state.texts, position - cluster.texts[candidate])
        cells, is_distinct = cells_of(state.cells, text), True
        for c in range(len(cells)):
            tallies[cells[c].word] = cells[c].residual + 1e-9
        for j in range(kept):
            other = text_at(state.texts, position - cluster.texts[j])
            others, cosine, shared = cells_of(state.cells, other), 0.0, 0
            for c in range(len(others)):
                tally = tallies[others[c].word]
                cosine += tally * others[c].residual
                shared += tally > 0
            cluster.similarity[kept, j] = cosine
            if shared >= SAME_WORDS * max(len(cells), len(others)) and text.author == other.author:
                is_distinct = False
        for c in range(len(cells)):
            tallies[cells[c].word] = 0
        cluster.texts[kept], cluster.cluster_of[kept], cluster.sizes[kept] = cluster.texts[candidate], kept, 1
        kept += is_distinct
    return kept


@step
def _surprise(state: State, position: int, count: int) -> float:
    """The log of the odds against the new text's cluster sharing its words, so close together, by chance."""
    cluster, terms, words = state.work[0].cluster, state.work[0].terms, state.words
    size, used, span, length = cluster.sizes[0], 0, 0, 0
    for i in range(count):
        if cluster.cluster_of[i] == 0:
            span = max(span, cluster.texts[i])
            cells = cells_of(state.cells, text_at(state.texts, position - cluster.texts[i]))
            for c in range(len(cells)):
                if cells[c].residual > PROMINENT:
                    used = add_term(state.word_tallies, terms, used, cells[c].word, 1.0)
                    length += 1
    collect_terms(state.word_tallies, terms, used)
    shared = strongest = 0.0
    for i in range(used):
        texts = terms[i].weight
        if texts > 1:
            word = words[terms[i].index]
            ways = math.lgamma(size + 1.0) - math.lgamma(texts + 1.0) - math.lgamma(size - texts + 1.0)
            rarity = math.log((state.stream[0].weighed_texts + _UNSEEN_TEXTS) / (max(word.prominent, texts) + 0.5))
            evidence = max(0.0, (texts - 1) * rarity - ways - WORD_COST)
            shared, strongest = shared + evidence, max(strongest, evidence)
    # One word, a first name or a city, is often shared by texts on different things.
    shared -= min(strongest, LONE_EVIDENCE) * max(0.0, 1 - (shared - strongest) / LONE_SUPPORTED)
    return float(shared * min(1.0, EVIDENCE_WORDS * size / length) - (size - 1) * math.log(span))


@step
def find_cluster(state: State, position: int) -> bool:
    """Look for clusters with the newest text that pass T_E and have support. Keeps the most surprising."""
    settings, cluster = state.settings[0], state.work[0].cluster
    least_cohesion = 1 - state.stream[0].emergence_threshold
    count = _find_neighbours(state, position, NEIGHBOUR_COSINE * least_cohesion)
    if count < settings.min_support:
        return False
    count = _compare_neighbours(state, position, count)
    cluster.support = 0
    while True:
        joined, cohesion = join_closest(cluster.similarity, cluster.cluster_of, cluster.sizes, count)
        if joined < 0 or cohesion < least_cohesion:
            return bool(cluster.support > 0)
        if joined == 0 and cluster.sizes[0] >= settings.min_support:
            surprise = _surprise(state, position, count)
            if cluster.support == 0 or surprise > cluster.surprise:
                cluster.support, cluster.cohesion, cluster.surprise = 0, cohesion, surprise
                for i in range(count):
                    cluster.members[cluster.support] = cluster.texts[i]
                    cluster.support += cluster.cluster_of[i] == 0
