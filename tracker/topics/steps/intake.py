"""Taking a text in as a bag of words, and turning that into a unit vector with its neighbours."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.prefetching import prefetch
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import dot_marked, mark, normalise, offer, sort_largest, unmark
from tracker.sentences.vectors import MEANING_SIZE
from tracker.text.hashing import first_place
from tracker.topics.batch import Batch, tokens_of
from tracker.topics.model import Model
from tracker.topics.model.clock import read_clock
from tracker.topics.model.forms import SAMPLE_TOKENS, sample_of, word_mark
from tracker.topics.model.meanings import blank, centre, cosine_between
from tracker.topics.model.norms import add_meaning, add_random_pair, sample_rate
from tracker.topics.model.tables import NONE
from tracker.topics.model.vocabulary import (
    Vocabulary,
    count_text,
    count_word,
    note_company,
    note_partner,
    note_source,
    note_spelling,
    word_slot,
)
from tracker.topics.model.window import (
    BY_ID,
    BY_WORDS,
    INDEXED_WORDS,
    TEXT_WORDS,
    append_text,
    file_by_key,
    index_words,
    meaning_at,
    shorten,
    text_at,
    vector_of,
)
from tracker.topics.reporting.trace import Trace, trace_word
from tracker.topics.rules.evidence import named_part
from tracker.topics.rules.neighbours import find_texts
from tracker.topics.rules.tuning import Rules
from tracker.topics.rules.weighing import WORD_EVIDENCE, describe_word, word_weight
from tracker.topics.steps.membership import release

_TITLE_CASE = 0.75  # the share of capitalised words above which a text's capitals say nothing
_SCATTER = 1_000_003  # a prime, which picks an earlier text as good as at random


@step
def _fingerprint(tokens: Array, lexicon: Array, author: np.uint64) -> np.uint64:
    """The same for texts of one author that have the same words, in any order."""
    fingerprint = author
    for i in range(len(tokens)):
        fingerprint += lexicon[tokens[i].entry].word
    return fingerprint


@step
def _joined_mark(tokens: Array, lexicon: Array, second: int, side: int) -> int:
    """Of the token `second`, or with a `side` of -1 of the one before it, if those two are joined."""
    is_joined = 0 < second < len(tokens) and tokens[second].joined
    return word_mark(lexicon[tokens[second + side].entry].word) if is_joined else NONE


@step
def _count_uses(vocabulary: Vocabulary, tokens: Array, lexicon: Array, text: Record, terms: Array) -> int:
    """Write the distinct words with their counts to `terms`, and note how they are written. Returns how many."""
    capitals, length, places = 0, 0, vocabulary.places
    for order in range(len(tokens)):
        prefetch(lexicon, tokens[order].entry)
    for order in range(len(tokens)):
        prefetch(vocabulary.table, first_place(vocabulary.table, lexicon[tokens[order].entry].word))
    for order in range(len(tokens)):
        prefetch(vocabulary.words, vocabulary.table[first_place(vocabulary.table, lexicon[tokens[order].entry].word)])
    for order in range(len(tokens)):
        terms[order].index = word_slot(vocabulary, lexicon[tokens[order].entry].word)
        prefetch(vocabulary.spellings, terms[order].index)
        capitals += lexicon[tokens[order].entry].capitalised
    text.sampled = min(len(tokens), SAMPLE_TOKENS)
    for order in range(len(tokens)):
        token, slot = tokens[order], terms[order].index
        is_telling = capitals <= _TITLE_CASE * len(tokens) and not token.opens and not text.is_copy
        if order < SAMPLE_TOKENS:
            text.sample[order] = sample_of(lexicon[token.entry], token.joined, is_telling)
        if not places[slot]:
            terms[length].index, terms[length].weight, places[slot], length = slot, 0, length + 1, length + 1
            note_spelling(vocabulary.words[slot], vocabulary.spellings[slot], lexicon[token.entry], is_telling)
            if not text.is_copy:
                before, after = _joined_mark(tokens, lexicon, order, -1), _joined_mark(tokens, lexicon, order + 1, 0)
                note_partner(vocabulary.words[slot], before, after)
        terms[places[slot] - 1].weight += 1
    unmark(places, terms[:length])
    return length


@step
def take_in(model: Model, settings: Record, batch: Batch, i: int) -> Record:
    """Append the batch's text i to the window, and count its words."""
    window, vocabulary, clock, tokens = model.window, model.vocabulary, model.clock[0], tokens_of(batch, i)
    text, position = append_text(window, len(tokens)), window.bounds[0].read
    read_clock(clock, batch.times[i], position, settings.window_texts, settings.window_limit)
    text.time, text.elapsed, text.author = clock.time, clock.elapsed, batch.authors[i]
    text.keys[BY_ID], text.keys[BY_WORDS] = batch.ids[i], _fingerprint(tokens, batch.lexicon, text.author)
    edited, original = file_by_key(window, position, BY_ID), file_by_key(window, position, BY_WORDS)
    if edited:
        release(model, edited)
        text_at(window, edited).replaced = True
    text.is_copy = original != 0 and (text_at(window, original).is_copy or not text_at(window, original).replaced)
    if edited and text_at(window, edited).keys[BY_WORDS] == text.keys[BY_WORDS]:
        text.is_copy = text_at(window, edited).is_copy  # sent again, it takes its own place

    shorten(window, text, _count_uses(vocabulary, tokens, batch.lexicon, text, vector_of(window, text)))
    terms, totals, meaning = vector_of(window, text), vocabulary.totals[0], meaning_at(window, position)
    if len(window.meanings) > 1:
        blank(meaning)
    for j in range(MEANING_SIZE if len(batch.meanings) else 0):
        meaning.parts[j] = batch.meanings[i, j]
    if len(terms) and not text.is_copy:
        if len(batch.meanings):
            add_meaning(model.norms[0], meaning.parts)
        count_text(totals, text.author)
        for j in range(len(terms)):
            word = vocabulary.words[terms[j].index]
            note_source(word, text.keys[BY_ID], text.author)
            count_word(word, float(terms[j].weight), position, totals.texts / max(settings.min_lift, 1e-9))
    return text


@step
def weigh_words(model: Model, rules: Rules, words: Array, terms: Array, trace: Trace, position: int) -> int:
    """Turn counts of `words` into a unit vector of the heaviest, in place. Returns its length."""
    evidence, texts = local_array(1, WORD_EVIDENCE), model.vocabulary.totals[0].texts
    for order in range(len(terms) if rules.settings[0].tfidf else 0):
        term = terms[order]
        describe_word(evidence[0], words[term.index], texts, model.norms[0])
        term.weight = word_weight(rules.networks[0].word, evidence, float(term.weight), order, len(terms))
        trace_word(trace, evidence, position, int(term.index))
    length = sort_largest(terms, len(terms), TEXT_WORDS)
    normalise(terms[:length])
    return length


@step
def _note_norms(norms: Record, text: Record, words: int, names: float) -> None:
    rate, count = sample_rate(norms), text.neighbours
    norms.log_length += rate * (math.log(words) - norms.log_length)
    norms.capitals += rate * (names + 1e-9 - norms.capitals)
    norms.nearest += rate * ((text.near[0].weight if count else 1e-9) - norms.nearest)
    norms.farthest += rate * ((text.near[count - 1].weight if count == len(text.near) else 1e-9) - norms.farthest)


@step
def locate(model: Model, rules: Rules, trace: Trace, position: int) -> None:
    """Weigh a text, and link it with its nearest earlier texts both ways."""
    window, words, places, norms = model.window, model.vocabulary.words, model.vocabulary.places, model.norms[0]
    text = text_at(window, position)
    distinct = int(text.length)
    shorten(window, text, weigh_words(model, rules, words, vector_of(window, text), trace, position))
    terms, company = vector_of(window, text), local_array(INDEXED_WORDS, np.float32)
    meaning = meaning_at(window, position)
    if len(window.meanings) > 1:
        centre(meaning.parts, norms.usual_meaning, meaning)
    mark(places, terms)
    text.neighbours = find_texts(window, terms, meaning, places, position, text.near, company[: len(terms)])
    earlier = position - window.bounds[0].remembered
    if earlier and not text.is_copy:
        other = position - 1 - position * _SCATTER % earlier
        by_words = dot_marked(places, terms, vector_of(window, text_at(window, other)))[0]
        add_random_pair(norms, by_words, cosine_between(meaning, meaning_at(window, other)))
    unmark(places, terms)
    index_words(window, position)
    if text.is_copy or text.replaced:
        return
    for i in range(text.neighbours):
        near = text_at(window, position + text.near[i].index)
        near.neighbours = offer(near.near, int(near.neighbours), -int(text.near[i].index), float(text.near[i].weight))
    for i in range(min(len(terms), INDEXED_WORDS)):
        if company[i] >= 0:
            note_company(words[terms[i].index], float(company[i]))
            norms.company += sample_rate(norms) / 4 * (company[i] + 1e-9 - norms.company)
    _note_norms(norms, text, distinct, named_part(terms, words))
