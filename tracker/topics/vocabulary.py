"""The words of a stream: how common they are, how they are written, and which may enter H."""

import math

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.topics.state import NONE, State

_MAX_VOTES = 8
_PHRASE_MEMORY = 12.0
NAME_BOOST = 1.7
NAME_POWER = 2.0
NAME_PRIOR = 1.0
TF_WEIGHT = 0.5
SURPRISE_BLEND = 0.5
IDF_POWER = 1.0
IDF_SMOOTH = 0.5
SPREAD_WEIGHT = 0.0
WEIGHT_FLOOR = 0.05


@step
def _table_place(table: Array, words: Array, key: np.uint64) -> int:
    mask = len(table) - 1
    place = np.int64(key) & mask
    while table[place] != NONE and words[table[place]].key != key:
        place = (place + 1) & mask
    return int(place)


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
        word.postings[0] = word.postings[1] = word.follower = word.leader = NONE
        stream.words_used += 1
    return int(table[place])


@step
def note_spelling(word: Record, spelling: Record, entry: Record, telling: bool) -> None:
    """Keep the form that most texts use, by a majority vote. Only a `telling` use shows the word's letter case."""
    if telling:
        word.cased += 1
        word.capitals += entry.capitalised
    if word.form == entry.form:
        word.votes = min(word.votes + telling, _MAX_VOTES)
    elif word.form == 0 or (word.votes == 0 and telling):
        word.form, word.votes, spelling.length = entry.form, telling, entry.length
        for i in range(entry.length):
            spelling.letters[i] = entry.spelling[i]
    else:
        word.votes -= telling


@step
def usual_neighbour(usual: int, share: float, seen: int, uses: float) -> tuple[int, float]:
    """Follow which word most often stands next to another, and how often."""
    rate = 1 / min(uses, _PHRASE_MEMORY)
    if seen != usual and seen != NONE and share * (1 - rate) < rate:
        return seen, rate
    return usual, share + rate * ((seen == usual) - share)


@step
def count_text(word: Record, settings: Record, stream: Record) -> None:
    """Count one more text with this word, and admit the word to H if it has lift: it came back sooner than its rate."""
    if not word.admitted and word.texts > 0:
        word.admitted = stream.counted >= settings.min_lift * word.texts * (stream.read - word.last_seen)
    word.texts += 1
    word.ignored = False
    word.last_seen = stream.read


@step
def rarity(texts: float, counted: float) -> float:
    """IDF."""
    return math.log((counted + 1) / (texts + IDF_SMOOTH))


@step
def word_weight(word: Record, counted: float, count: float) -> float:
    """TF-IDF, tempered for words that every long text has, and raised for names."""
    weight = rarity(word.texts, counted)
    weight += SURPRISE_BLEND * (math.log(count * (counted + 1) / (word.count + IDF_SMOOTH)) - weight)
    weight = max(weight, WEIGHT_FLOOR) ** IDF_POWER
    if count > 1:
        weight *= 1 + TF_WEIGHT * math.log(count)
    weight /= 1 + SPREAD_WEIGHT * math.log(1 + max(word.spread, 0.0))
    return float(weight * (1 + NAME_BOOST * (word.capitals / (word.cased + NAME_PRIOR)) ** NAME_POWER))
