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
        word.spread = word.blocks[LIVE].size = word.blocks[RETIRED].size = word.blocks[LIVE].room = word.blocks[
            RETIRED
        ].room = 0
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
        place = np.uint64(block.start + block.size)
        last = state.postings[place]
        while state.postings[place].topic != slot:
            place -= np.uint64(1)
        state.postings[place].topic, state.postings[place].weight = last.topic, last.weight


@step
def find_near_topics(state: State, size: int, which: int) -> int:
    """List the cosines of the vector in `terms` to the live or retired topics that share a word with it.

    `near_peaks` gets the largest part that one word has in each. Unsigned indices spare Numba a test for each use.
    """
    work, standings = state.work[0], state.standings
    terms, near, count = work.terms, work.near_topics, np.uint64(0)
    for i in range(size):
        block, weight = state.words[terms[i].index].blocks[which], terms[i].weight
        for place in range(np.uint64(block.start), np.uint64(block.start + block.size)):
            posting = state.postings[place]
            standing, part = standings[posting.topic], weight * posting.weight
            near[count].index = posting.topic
            count += np.uint64(standing.tally == 0)
            standing.tally, standing.tally_peak = standing.tally + part, max(standing.tally_peak, part)
    for place in range(count):
        standing = standings[np.uint32(near[place].index)]
        near[place].weight, work.near_peaks[place] = standing.tally, standing.tally_peak
        standing.tally = standing.tally_peak = 0
    return int(np.int64(count))
