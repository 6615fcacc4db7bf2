"""The sliding window: taking a text in as a weighted bag of words."""

import math
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.topics.clock import read_clock
from tracker.topics.scratch import MAX_TOKENS
from tracker.topics.state import CLOCK_READINGS, EMERGING, EMPTY, NONE, State
from tracker.topics.vocabulary import count_text, note_neighbours, note_spelling, word_slot

SEEN_WAYS = 8
EARLY_BOOST = 1.6  # what the first word weighs more than a late one
EARLY_WORDS = 35.0  # by then a sixteenth of that is left
_PHRASE_TOKENS = 60  # of a text, which are enough to learn its phrases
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
def fingerprint_of(tokens: Array, lexicon: Array, author: np.uint64) -> np.uint64:
    """The same for texts of one author that have the same words, in any order."""
    fingerprint = author
    for i in range(len(tokens)):
        fingerprint += lexicon[tokens[i].entry].word
    return fingerprint


@step
def seen_bucket(seen: Array, key: np.uint64) -> int:
    return int(np.int64(key) & (len(seen) // SEEN_WAYS - 1)) * SEEN_WAYS


@step
def _seen_before(seen: Array, key: np.uint64, position: int, oldest: int) -> int:
    """Remember a key. Returns the position of the text in the window that last had it, or 0."""
    bucket = seen_bucket(seen, key)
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
def _earliness(order: int) -> float:
    """A text names its subject at the start."""
    fade = 1 / (1 + order / EARLY_WORDS)
    return 1 + EARLY_BOOST * fade * fade * fade * fade


@step
def _note_phrases(words: Array, tokens: Array, slots: Array) -> None:
    for order in range(min(len(tokens), _PHRASE_TOKENS)):
        word = words[slots[order].index]
        joins_next = order + 1 < len(tokens) and tokens[order + 1].joined
        leader = slots[order - 1].index if order and tokens[order].joined else NONE
        note_neighbours(word, leader, slots[order + 1].index if joins_next else NONE)


@step
def _count_words(state: State, tokens: Array, lexicon: Array, text: Record, telling_case: bool) -> None:
    """Write the text's distinct words to its cells, and add them to the vocabulary."""
    stream, words, uses, slots = state.stream[0], state.words, state.word_tallies, state.work[0].terms
    # In a loop of its own, the processor can wait for many words at once.
    for order in range(len(tokens)):
        slots[order].index = word_slot(state.word_table, words, stream, lexicon[tokens[order].entry].word)
    text.size = len(tokens)
    cells, size = cells_of(state.cells, text), 0
    for order in range(len(tokens)):
        token, slot = tokens[order], slots[order].index
        if uses[slot] == 0:
            word = words[slot]
            cells[size].word, cells[size].weight = slot, _earliness(order)
            size += 1
            if not text.repeat or word.form == 0:
                note_spelling(word, state.spellings[slot], lexicon[token.entry], telling_case and not token.opens)
        uses[slot] += 1
    text.size = size
    if not text.repeat:
        _note_phrases(words, tokens, slots)
        stream.texts += 1
        stream.tokens += len(tokens)
        stream.token_pairs += len(tokens) * (len(tokens) - 1)
    for i in range(size):
        cells[i].residual, uses[cells[i].word] = uses[cells[i].word], 0
        if not text.repeat:
            count_text(words[cells[i].word], state.settings[0], stream, cells[i].residual)


@step
def _date_first_texts(state: State) -> None:
    """The clock trusts no time until a second one bears it out."""
    stream = state.stream[0]
    for position in range(max(stream.oldest, stream.read - CLOCK_READINGS), stream.read):
        text = text_at(state.texts, position)
        if math.isnan(text.time):
            text.time = stream.time


@step
def take_in(state: State, batch: Batch, i: int) -> Record:
    """Append the batch's text i to the window."""
    stream, tokens = state.stream[0], tokens_of(batch, i)
    read_clock(state.settings[0], stream, batch.times[i])
    stream.read += 1
    if 1 < stream.readings_taken <= CLOCK_READINGS:
        _date_first_texts(state)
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
        fingerprint, capitals = fingerprint_of(tokens, batch.lexicon, text.author), 0
        for j in range(len(tokens)):
            capitals += batch.lexicon[tokens[j].entry].capitalised
        earlier = _seen_before(state.seen, fingerprint, stream.read, stream.oldest)
        if earlier:
            original = text_at(state.texts, earlier)
            text.repeat = original.repeat or not original.replaced
        _count_words(state, tokens, batch.lexicon, text, capitals <= _TITLE_CASE * len(tokens))
        stream.cells_used += text.size
    return text


@step
def oldest_has_left(settings: Record, stream: Record, texts: Array) -> bool:
    size = stream.placed - stream.oldest + 1
    if not stream.has_times:
        return bool(size > settings.window_texts)
    in_span = stream.elapsed - text_at(texts, stream.oldest).elapsed < settings.window_seconds
    return bool(size > (settings.window_limit if in_span else settings.window_least))
