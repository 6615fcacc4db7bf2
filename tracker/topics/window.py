"""The sliding window: taking a text in as a weighted bag of words."""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.linalg.sparse import keep_largest, normalise
from tracker.topics.clock import read_clock
from tracker.topics.scratch import MAX_TOKENS
from tracker.topics.state import EMERGING, EMPTY, NONE, State
from tracker.topics.vocabulary import count_text, note_spelling, usual_neighbour, word_slot, word_weight

SEEN_WAYS = 8
TEXT_WORDS = 64.0
EARLY_BOOST = 1.7
EARLY_WORDS = 20.0
_TITLE_CASE = 0.75  # the share of capitalised words above which a text's capitals say nothing


class Batch(NamedTuple):
    """Texts for one engine. Text i has `tokens[starts[i]:ends[i]]`; the fields are those of `Words`."""

    starts: Array
    ends: Array
    tokens: Array
    lexicon: Array
    times: Array  # epoch seconds, or NaN
    ids: Array  # hashes
    authors: Array

    def select(self, rows: Array) -> "Batch":
        starts, ends, tokens, lexicon, times, ids, authors = self
        return Batch(starts[rows], ends[rows], tokens, lexicon, times[rows], ids[rows], authors[rows])


@step
def text_at(texts: Array, position: int) -> Record:
    return texts[position & (len(texts) - 1)]


@step
def cells_of(cells: Array, text: Record) -> Array:
    first = text.first_cell & (len(cells) - 1)
    return cells[first : first + text.size]


@step
def tokens_of(batch: Batch, i: int) -> Array:
    return batch.tokens[batch.starts[i] : min(batch.ends[i], batch.starts[i] + MAX_TOKENS)]


@step
def _seen_before(seen: Array, key: np.uint64, position: int, oldest: int) -> int:
    """Remember a key. Returns the position of the text in the window that last had it, or 0."""
    bucket = (np.int64(key) & (len(seen) // SEEN_WAYS - 1)) * SEEN_WAYS
    chosen, earlier = bucket, 0
    for way in range(bucket, bucket + SEEN_WAYS):
        if seen[way].key == key:
            chosen, earlier = way, seen[way].position
            break
        if seen[way].position < seen[chosen].position:
            chosen = way
    seen[chosen].key, seen[chosen].position = key, position
    return earlier if earlier >= oldest else 0


@step
def earliness(order: int) -> float:
    """A text names its subject at the start."""
    fade = 1 / (1 + order / (2 * EARLY_WORDS))
    return 1 + EARLY_BOOST * fade * fade * fade * fade


@step
def _count_words(state: State, tokens: Array, lexicon: Array, text: Record, telling_case: bool) -> None:
    """Write the text's distinct words to its cells, and add them to the vocabulary."""
    stream, words = state.stream[0], state.words
    text.size = len(tokens)
    cells, size, before = cells_of(state.cells, text), 0, NONE
    for order in range(len(tokens)):
        token = tokens[order]
        entry = lexicon[token.entry]
        slot = word_slot(state.word_table, words, stream, entry.word)
        word = words[slot]
        if word.tally == 0:
            cells[size].word, cells[size].weight = slot, earliness(order)
            size += 1
        word.tally += 1
        if not text.repeat:
            word.count += 1
            note_spelling(word, state.spellings[slot], entry, telling_case and not token.opens)
            leader = before if token.joined else NONE
            word.leader, word.leader_share = usual_neighbour(word.leader, word.leader_share, leader, word.count)
            if before != NONE:
                last, follower = words[before], slot if token.joined else NONE
                last.follower, last.follower_share = usual_neighbour(
                    last.follower, last.follower_share, follower, last.count
                )
        before = slot
    text.size = size
    stream.counted += not text.repeat
    for i in range(size):
        word = words[cells[i].word]
        cells[i].residual, word.tally = word.tally, 0
        if not text.repeat:
            count_text(word, state.settings[0], stream)


@step
def take_in(state: State, batch: Batch, i: int) -> Record:
    """Append the batch's text i to the window."""
    stream, tokens = state.stream[0], tokens_of(batch, i)
    read_clock(stream, batch.times[i])
    stream.read += 1
    # A text's cells never wrap round the ring's end.
    to_end = len(state.cells) - (stream.cells_used & (len(state.cells) - 1))
    if len(tokens) > to_end:
        stream.cells_used += to_end
    text = text_at(state.texts, stream.read)
    text.first_cell, text.size, text.author = stream.cells_used, 0, batch.authors[i]
    text.time, text.elapsed = stream.time, stream.elapsed
    text.topic, text.score, text.status = NONE, 0, EMERGING if len(tokens) else EMPTY
    text.repeat = text.counted = text.replaced = False

    earlier = _seen_before(state.seen, batch.ids[i], stream.read, stream.oldest)
    if earlier:
        edited = text_at(state.texts, earlier)
        edited.replaced = True
        text.counted = edited.counted
    if len(tokens):
        fingerprint, capitals = text.author, 0
        for j in range(len(tokens)):
            entry = batch.lexicon[tokens[j].entry]
            fingerprint += entry.word
            capitals += entry.capitalised
        earlier = _seen_before(state.seen, fingerprint, stream.read, stream.oldest)
        if earlier:
            original = text_at(state.texts, earlier)
            text.repeat = original.repeat or not original.replaced
        _count_words(state, tokens, batch.lexicon, text, capitals <= _TITLE_CASE * len(tokens))
        stream.cells_used += text.size
    return text


@step
def cut_to_vector(terms: Array, count: int) -> int:
    count = keep_largest(terms, count, int(TEXT_WORDS))
    normalise(terms, count)
    return count


@step
def weigh(state: State, text: Record) -> None:
    """Turn a text's counts into a unit vector of its heaviest words."""
    cells, terms, stream = cells_of(state.cells, text), state.work[0].terms, state.stream[0]
    for i in range(len(cells)):
        cell = cells[i]
        terms[i].index = cell.word
        if state.settings[0].tfidf:
            terms[i].weight = cell.weight * word_weight(state.words[cell.word], stream.counted, cell.residual)
        else:
            terms[i].weight = cell.residual
    is_last = text.first_cell + text.size == stream.cells_used
    text.size = cut_to_vector(terms, len(cells))
    for i in range(text.size):
        cells[i].word, cells[i].weight, cells[i].residual = terms[i].index, terms[i].weight, 0
    if is_last:
        stream.cells_used = text.first_cell + text.size


@step
def load_terms(cells: Array, terms: Array) -> int:
    for i in range(len(cells)):
        terms[i].index, terms[i].weight = cells[i].word, cells[i].weight
    return len(cells)


@step
def oldest_has_left(settings: Record, stream: Record, texts: Array) -> bool:
    size = stream.placed - stream.oldest + 1
    if stream.readings_taken == 0:
        return bool(size > settings.window_texts)
    in_span = stream.elapsed - text_at(texts, stream.oldest).elapsed < settings.window_seconds
    return bool(size > (settings.window_limit if in_span else settings.window_least))
