"""Finding the texts and the topics that are near a vector."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.prefetching import prefetch
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, dot_marked, offer
from tracker.sentences.vectors import MEANING_SIZE
from tracker.topics.model.meanings import blended, cosine_between, same_signs
from tracker.topics.model.profile import LEADING_WORDS, meanings_cosine
from tracker.topics.model.topics import LIVE, Topics
from tracker.topics.model.window import INDEXED_WORDS, NEIGHBOURS, Window, meaning_at, text_at, vector_of

_CHAIN_STEPS = 30  # the latest texts looked at for each word, which bounds the cost in any window
_MOST_TOUCHED = INDEXED_WORDS * _CHAIN_STEPS + 1
_FEW_TOPICS = 24  # of a word that leads more, only those in which it is heavy are looked at
_MOST_LISTS = 2 * INDEXED_WORDS + 1
_WHOLE_UNIT = 2.0**18  # sums of whole numbers don't depend on the order of a list, which a restore changes
_TOUCHED = 1e-9  # marks a tally as in use
_BY_MEANING = 20  # texts that their signs put forward,
_MEANING_REACH = 6000  # among so many of the latest
_MOST_ROUGH = NEIGHBOURS + _BY_MEANING


@step
def _tally_texts(window: Window, terms: Array, position: int, touched: Array) -> int:
    """Sum the vector's products with the texts that share its heaviest words. Lists their ages; returns how many."""
    links, tallies, count, words = window.links, window.tallies, 0, min(len(terms), INDEXED_WORDS)
    first, numbers = text_at(window, window.bounds[0].remembered).first_cell, local_array(INDEXED_WORDS, np.int64)
    weights, chains = local_array(INDEXED_WORDS, np.float32), 0
    for i in range(words):
        numbers[chains], weights[chains] = window.newest[terms[i].index] - 1, terms[i].weight
        chains += numbers[chains] >= first
    # The chains take their steps in turns, so that the processor can wait for all of them at once.
    for _ in range(_CHAIN_STEPS):
        going_on = 0
        for i in range(chains):
            link, weight = links[numbers[i] & (len(links) - 1)], weights[i]
            touched[count] = age = (position - int(link.text)) & (len(tallies) - 1)
            count += tallies[age] == 0
            tallies[age] += weight * link.weight + np.float32(_TOUCHED)
            numbers[going_on], weights[going_on] = numbers[i] - int(link.back), weight
            prefetch(links, numbers[going_on] & (len(links) - 1))
            going_on += numbers[going_on] >= first
        chains = going_on
    return count


@step
def _measure_company(window: Window, terms: Array, position: int, company: Array) -> None:
    first = text_at(window, window.bounds[0].remembered).first_cell
    for i in range(len(company)):
        number, company[i] = window.newest[terms[i].index] - 1, -1
        if number >= first:
            link, weight = window.links[number & (len(window.links) - 1)], terms[i].weight
            others = window.tallies[(position - int(link.text)) & (len(window.tallies) - 1)] - weight * link.weight
            company[i] = max(others, 0.0) / math.sqrt((1.1 - weight * weight) * (1.1 - link.weight * link.weight))


@step
def _add_by_meaning(window: Window, meaning: Record, position: int, rough: Array, ranked: int) -> int:
    """Add the texts whose meanings are nearest to the `ranked` ones. Returns how many there are then."""
    found, count, least, bounds = local_array(_BY_MEANING, TERM), 0, MEANING_SIZE // 2, window.bounds[0]
    for other in range(min(bounds.placed, position - 1), max(bounds.remembered, position - _MEANING_REACH) - 1, -1):
        same = same_signs(meaning, meaning_at(window, other))
        if same > least and meaning_at(window, other).scale and not text_at(window, other).is_copy:
            count = offer(found, count, other - position, float(same))
            least = int(found[count - 1].weight) if count == _BY_MEANING else least
    total = ranked
    for i in range(count):
        is_new = True
        for j in range(ranked):
            is_new &= rough[j].index != found[i].index
        rough[total].index = found[i].index
        total += is_new
    return total


@step
def find_texts(
    window: Window, terms: Array, meaning: Record, places: Array, position: int, near: Array, company: Array
) -> int:
    """Rank the indexed texts nearest to a marked unit vector in `near`, by their offsets from `position`.

    For the first words, `company` gets the cosine of the other words to the last text that had that one, or -1.
    """
    touched, rough = local_array(_MOST_TOUCHED, np.int32), local_array(_MOST_ROUGH, TERM)
    total, ranked, count = _tally_texts(window, terms, position, touched), 0, 0
    _measure_company(window, terms, position, company)
    least = np.float32(0)
    for i in range(total):
        product, window.tallies[touched[i]] = window.tallies[touched[i]], 0
        if product >= least:
            ranked = offer(rough[:NEIGHBOURS], ranked, -int(touched[i]), float(product))
            least = rough[ranked - 1].weight if ranked == NEIGHBOURS else least
    if meaning.scale:
        ranked = _add_by_meaning(window, meaning, position, rough, ranked)
    for i in range(ranked):
        prefetch(window.texts, (position + rough[i].index) & (len(window.texts) - 1))
    for i in range(ranked):
        prefetch(window.cells, text_at(window, position + rough[i].index).first_cell & (len(window.cells) - 1))
    for i in range(ranked):
        text = text_at(window, position + rough[i].index)
        if not text.replaced:
            by_meaning = cosine_between(meaning, meaning_at(window, position + rough[i].index))
            cosine = np.float32(blended(dot_marked(places, terms, vector_of(window, text))[0], by_meaning))
            count = offer(near, count, int(rough[i].index), float(cosine))
    return count


@step
def find_topics(topics: Topics, terms: Array, near: Array) -> int:
    """Rank the live and the retired topics in `near`, by the product of their leading words with the first terms."""
    postings, tallies, touched, total, count = topics.postings, topics.tallies, topics.tallied, 0, 0
    links, weights, lists = local_array(_MOST_LISTS, np.uint32), local_array(_MOST_LISTS, np.float32), 0
    unit = _WHOLE_UNIT / terms[0].weight if len(terms) else 0.0
    for i in range(min(len(terms), INDEXED_WORDS)):
        head = topics.heads[terms[i].index]
        for kind in range(2 if head.postings <= _FEW_TOPICS else 1):
            links[lists], weights[lists] = head.first[kind], unit * terms[i].weight
            lists += links[lists] != 0
    while lists:
        going_on = 0
        for i in range(lists):
            posting, weight = postings[links[i] - np.uint32(1)], weights[i]
            touched[total] = slot = (links[i] - np.uint32(1)) // np.uint32(LEADING_WORDS)
            total += tallies[slot] == 0
            tallies[slot] += int(weight * posting.weight) + 1
            links[going_on], weights[going_on] = posting.following, weight
            prefetch(postings, int(posting.following) - 1)
            going_on += posting.following != 0
        lists = going_on
    least = np.float32(0)
    for i in range(total):
        product, tallies[touched[i]] = tallies[touched[i]], 0
        if product >= least:
            count = offer(near, count, int(touched[i]), float(product))
            least = near[count - 1].weight if count == len(near) else least
    return count


@step
def find_topics_by_meaning(topics: Topics, profile: Record, near: Array) -> int:
    """Rank the live topics in `near`."""
    count = 0
    for slot in range(topics.counts[0].rows if profile.meaning_length else 0):
        if topics.standings[slot].state == LIVE:
            cosine = meanings_cosine(profile, topics.profiles[slot])
            count = offer(near, count, slot, float(np.float32(cosine))) if cosine > 0 else count
    return count
