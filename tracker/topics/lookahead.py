"""Fetching the memory that the next texts will need, while this one is at work. It changes no result.

A token leads to its lexicon entry, that to a place in the word table, and that to the word. Each of these is likely to
be out of the processor's cache, so each is asked for one text sooner than the next.
"""

from tracker.compiled import Array, Record, step
from tracker.compiled.prefetching import prefetch
from tracker.text.hashing import first_place
from tracker.topics.state import LIVE, RETIRED, State
from tracker.topics.window import SEEN_WAYS, Batch, cells_of, fingerprint_of, seen_bucket, tokens_of

_SHORT_TEXT = 40  # tokens; in a longer one, the processor overlaps the waits by itself
_POSTINGS_PER_LINE = 8


@step
def _tokens_if_short(batch: Batch, i: int) -> Array:
    tokens = tokens_of(batch, min(i, len(batch.starts) - 1))
    return tokens[: len(tokens) if len(tokens) <= _SHORT_TEXT else 0]


@step
def _fetch_bucket(seen: Array, bucket: int) -> None:
    for way in (0, SEEN_WAYS // 2, SEEN_WAYS - 1):
        prefetch(seen, bucket + way)


@step
def fetch_next_texts(state: State, batch: Batch, following: int) -> None:
    tokens = _tokens_if_short(batch, following + 2)
    for i in range(len(tokens)):
        prefetch(batch.lexicon, tokens[i].entry)
    tokens = _tokens_if_short(batch, following + 1)
    for i in range(len(tokens)):
        prefetch(state.word_table, first_place(state.word_table, batch.lexicon[tokens[i].entry].word))
    if following < len(batch.starts):
        tokens = _tokens_if_short(batch, following)
        for i in range(len(tokens)):
            slot = state.word_table[first_place(state.word_table, batch.lexicon[tokens[i].entry].word)]
            prefetch(state.words, slot)
            prefetch(state.word_tallies, slot)
        fingerprint = fingerprint_of(tokens, batch.lexicon, batch.authors[following])
        _fetch_bucket(state.seen, seen_bucket(state.seen, fingerprint))
        _fetch_bucket(state.seen, seen_bucket(state.seen, batch.ids[following]))


@step
def fetch_postings(state: State, text: Record) -> None:
    """The start of each index's list for the text's words."""
    cells = cells_of(state.cells, text)
    for i in range(len(cells) if len(cells) <= _SHORT_TEXT else 0):
        word = state.words[cells[i].word]
        prefetch(state.postings, word.blocks[LIVE].start)
        prefetch(state.postings, word.blocks[LIVE].start + _POSTINGS_PER_LINE)
        prefetch(state.postings, word.blocks[RETIRED].start)
        prefetch(state.cells, word.last_cell & (len(state.cells) - 1))
