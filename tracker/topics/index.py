"""The inverted index of H: from a word to the live, and to the retired, topics that have it."""

import numpy as np

from tracker.compiled import Record, step
from tracker.topics.state import LIVE, RETIRED, State

_MOST_ROOM = np.iinfo(np.uint16).max


@step
def _append(state: State, block: Record, slot: int, weight: float) -> None:
    posting = state.postings[block.start + block.size]
    posting.topic, posting.weight = slot, weight
    block.size += 1


@step
def _reserve(stream: Record, block: Record, room: int) -> None:
    block.start, block.room = stream.postings_used, min(room, _MOST_ROOM)
    stream.postings_used += block.room


@step
def _rebuild(state: State) -> None:
    """Lay all blocks out anew, which frees those that were outgrown."""
    stream = state.stream[0]
    stream.postings_used = 0
    for index in range(stream.words_used):
        word = state.words[index]
        word.spread = 0
        for which in (LIVE, RETIRED):
            word.blocks[which].size = word.blocks[which].room = 0
    for is_counting in (True, False):
        for slot in range(stream.topics_used):
            which = state.standings[slot].state
            for i in range(state.topics[slot].size if which <= RETIRED else 0):
                term = state.signatures[slot, i]
                word = state.words[term.word]
                block = word.blocks[which]
                if is_counting:
                    block.size += 1
                    continue
                if block.room == 0:
                    _reserve(stream, block, block.size + block.size // 2)
                    block.size = 0
                _append(state, block, slot, term.weight)
                word.spread += term.weight


@step
def link(state: State, slot: int) -> None:
    """Enter a topic in the index of its state."""
    stream, postings = state.stream[0], state.postings
    for i in range(state.topics[slot].size):
        term = state.signatures[slot, i]
        word = state.words[term.word]
        block = word.blocks[state.standings[slot].state]
        if block.size == block.room:
            if stream.postings_used + 2 * block.size + 1 > len(postings):
                _rebuild(state)
                return
            earlier = block.start
            _reserve(stream, block, 2 * block.size + 1)
            for j in range(block.size):
                old, new = postings[earlier + j], postings[block.start + j]
                new.topic, new.weight = old.topic, old.weight
        _append(state, block, slot, term.weight)
        word.spread += term.weight


@step
def unlink(state: State, slot: int) -> None:
    for i in range(state.topics[slot].size):
        term = state.signatures[slot, i]
        word = state.words[term.word]
        block = word.blocks[state.standings[slot].state]
        word.spread -= term.weight
        block.size -= 1
        place = np.int64(block.start + block.size)
        last = state.postings[place]
        while state.postings[place].topic != slot:
            place -= 1
        state.postings[place].topic, state.postings[place].weight = last.topic, last.weight


@step
def tally_topics(state: State, size: int, which: int) -> int:
    """List in `near_topics` the live or retired topics that share a word with the vector in `terms`.

    The caller must `take_overlap` of each.
    """
    work, count = state.work[0], 0
    terms, near, tallies = work.terms, work.near_topics, work.topic_tallies
    for i in range(size):
        block, weight = state.words[terms[i].index].blocks[which], terms[i].weight
        for place in range(block.start, block.start + block.size):
            slot, part = state.postings[place].topic, weight * state.postings[place].weight
            cosine, peak = tallies[slot].cosine, tallies[slot].peak
            near[count].index = slot
            count += cosine == 0
            tallies[slot].cosine, tallies[slot].peak = cosine + part, max(peak, part)
    return count


@step
def take_overlap(work: Record, slot: int) -> tuple[float, float]:
    """A listed topic's cosine, and the largest part that one word has in it."""
    tally = work.topic_tallies[slot]
    cosine, peak = tally.cosine, tally.peak
    tally.cosine = tally.peak = 0
    return cosine, peak
