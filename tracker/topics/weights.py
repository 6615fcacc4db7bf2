"""A text's vector: how much each of its words says about its subject."""

import math

from tracker.compiled import Record, step
from tracker.linalg.sparse import keep_largest, normalise
from tracker.topics.state import State
from tracker.topics.vocabulary import capital_share
from tracker.topics.window import cells_of

TEXT_WORDS = 64  # the heaviest, which a vector keeps
PROMINENT = 0.1  # a weight in a unit vector below which a word is not worth indexing
RARITY_PRIOR = 2.0  # texts added to each word's count, so that one-off words don't drown the rest
LEAST_RARITY = 0.5  # in a short text, so that a story that fills the feed keeps its words
COUNT_WEIGHT = 0.45
NAME_BOOST = 2.3  # in a text of seven words,
NAME_FADE = 0.66  # and less in a long one, which names much in passing
NAME_RARITY = 2.7  # a commoner name is the feed's, not a story's
SPREAD_WEIGHT = 1.5
MOST_REPEATS = 10.0
WORD_MEMORY = 300  # texts, for a word's latest rate
_EARLY_LIFT = 4  # a word is back early within this part of its mean gap
_KNOWN_RATE = 3  # texts


@step
def _word_weight(word: Record, stream: Record, uses: float, name_boost: float, least_rarity: float) -> float:
    # The mean of IDF and of log(uses here / mean uses), which is 0 for a word that all long texts have.
    odds = (stream.texts + 1) ** 2 * uses / ((word.texts + RARITY_PRIOR) * (word.count + RARITY_PRIOR))
    rarity = max(math.log(odds) / 2, 0.0)
    weight = math.sqrt(max(rarity, least_rarity)) * (1 + COUNT_WEIGHT * (math.sqrt(uses) - 1))
    capitalised = capital_share(word) * min(rarity / NAME_RARITY, 1.0)
    weight *= 1 + name_boost * capitalised * capitalised
    # A word that many topics have tells them apart badly.
    weight /= math.sqrt(1 + SPREAD_WEIGHT * max(word.spread, 0.0))
    if stream.repeat_power > 0 and word.pairs > 0:
        # IDF fades a big story's key words. They show by being repeated in a text more often than chance has it.
        repeats = word.pairs / (word.count + 5) - word.count * stream.token_pairs / (stream.tokens**2 + 1)
        weight *= (1 + min(max(repeats, 0.0), MOST_REPEATS)) ** stream.repeat_power
    return float(weight)


@step
def _count_prominent(word: Record, stream: Record) -> None:
    gap = stream.placed - word.last_prominent
    if word.prominent >= _KNOWN_RATE:
        stream.returns += 1
        stream.early_returns += _EARLY_LIFT * gap < stream.weighed_texts / word.prominent
    word.lately = 1 + word.lately * math.exp(-min(gap / WORD_MEMORY, 20.0))
    word.prominent += 1
    word.last_prominent = stream.placed


@step
def weigh(state: State, text: Record) -> None:
    """Turn a text's counts into a unit vector of its heaviest words."""
    cells, terms, stream = cells_of(state.cells, text), state.work[0].terms, state.stream[0]
    shortness = 10 / (len(cells) + 3)
    name_boost, least_rarity = NAME_BOOST * shortness**NAME_FADE, LEAST_RARITY * min(2 * shortness, 1.0)
    for i in range(len(cells)):
        cell, weight = cells[i], cells[i].residual
        if state.settings[0].tfidf:
            weight = cell.weight * _word_weight(state.words[cell.word], stream, cell.residual, name_boost, least_rarity)
        terms[i].index, terms[i].weight = cell.word, weight
    is_last = text.first_cell + text.size == stream.cells_used
    text.size = keep_largest(terms, len(cells), TEXT_WORDS)
    normalise(terms, text.size)
    for i in range(text.size):
        cells[i].word, cells[i].weight, cells[i].residual = terms[i].index, terms[i].weight, 0
        if terms[i].weight > PROMINENT and not text.repeat:
            _count_prominent(state.words[terms[i].index], stream)
    stream.weighed_texts += not text.repeat
    if is_last:
        stream.cells_used = text.first_cell + text.size
