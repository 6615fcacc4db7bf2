"""The words of a stream: how common they are, how they are written, and which may enter H."""

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.text.hashing import first_place
from tracker.topics.state import NONE, State

_VOTE_FOR, _VOTE_AGAINST, _MAX_VOTES = 3, 2, 24
_PHRASE_MEMORY = 30  # uses of a word
_MOST_TEXTS = 500_000


@step
def _table_place(table: Array, words: Array, key: np.uint64) -> int:
    place = first_place(table, key)
    while table[place] != NONE and words[table[place]].key != key:
        place = (place + 1) & (len(table) - 1)
    return place


@kernel
def rebuild_table(table: Array, words: Array, used: int) -> None:
    for slot in range(used):
        table[_table_place(table, words, words[slot].key)] = slot


@kernel
def _find_words(table: Array, words: Array, keys: Array, slots: Array) -> None:
    for i in range(len(keys)):
        slots[i] = table[_table_place(table, words, keys[i])]


def find_words(table: Array, words: Array, keys: Array) -> Array:
    """The slots of words by their keys, or NONE."""
    slots = np.zeros(len(keys), np.int64)
    _find_words(table, words, keys, slots)
    return slots


@step
def find_word(state: State, key: np.uint64) -> int:
    return int(state.word_table[_table_place(state.word_table, state.words, key)])


@step
def word_slot(table: Array, words: Array, stream: Record, key: np.uint64) -> int:
    """The word's slot, which is made if the word is new."""
    place = _table_place(table, words, key)
    if table[place] == NONE:
        table[place] = stream.words_used
        word = words[stream.words_used]
        word.key = key
        word.follower = word.leader = NONE
        stream.words_used += 1
    return int(table[place])


@step
def note_spelling(word: Record, spelling: Record, entry: Record, telling: bool) -> None:
    """Keep the form that texts use most, by a running vote. Only a `telling` use shows the word's letter case."""
    if telling:
        word.cased += 1
        word.capitals += entry.capitalised
    if word.form == entry.form:
        word.votes = min(word.votes + _VOTE_FOR * telling, _MAX_VOTES)
    elif word.form == 0 or (word.votes <= 0 and telling):
        word.form, word.votes, spelling.length = entry.form, _VOTE_FOR * telling, entry.length
        for i in range(entry.length):
            spelling.letters[i] = entry.spelling[i]
    else:
        word.votes -= _VOTE_AGAINST * telling


@step
def capital_share(word: Record) -> float:
    return float(word.capitals / (word.cased + 1))


@step
def _usual_neighbour(usual: int, share: float, seen: int, rate: float) -> tuple[int, float]:
    gives_way = (seen != usual) & (seen != NONE) & (share * (1 - rate) < rate)
    return seen if gives_way else usual, rate if gives_way else share + rate * ((seen == usual) - share) + 1e-9


@step
def note_neighbours(word: Record, leader: int, follower: int) -> None:
    """Follow which words most often stand next to this one, and how often."""
    word.sightings = min(word.sightings + 1, _PHRASE_MEMORY)
    rate = 1 / word.sightings
    word.leader, word.leader_share = _usual_neighbour(word.leader, word.leader_share, leader, rate)
    word.follower, word.follower_share = _usual_neighbour(word.follower, word.follower_share, follower, rate)


@step
def count_text(word: Record, settings: Record, stream: Record, uses: float) -> None:
    """Count one more text with this word. It is admitted to H once it has lift: it came back sooner than its rate."""
    if word.texts > 0:
        word.admitted |= stream.texts >= settings.min_lift * word.texts * (stream.read - word.last_seen)
    word.texts += 1
    word.count += uses
    word.pairs += uses * (uses - 1)
    word.last_seen, word.ignored = stream.read, False


@step
def age_counts(stream: Record, words: Array) -> None:
    """Halve all counts now and then, so that they follow the language and stay exact in 32 bits."""
    if stream.texts < _MOST_TEXTS:
        return
    stream.texts, stream.weighed_texts = stream.texts / 2, stream.weighed_texts / 2
    stream.tokens, stream.token_pairs = stream.tokens / 2, stream.token_pairs / 2
    for slot in range(stream.words_used):
        word = words[slot]
        word.texts, word.count, word.pairs = word.texts / 2, word.count / 2, word.pairs / 2
        word.prominent, word.cased, word.capitals = word.prominent / 2, word.cased / 2, word.capitals / 2
