"""Taking texts out of a model, with the words that only they had. Counts of texts stay: they name nobody."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from tracker.compiled import Array
from tracker.text.words import spelled
from tracker.topics.curation.scrubbing import Erased
from tracker.topics.model import Model
from tracker.topics.model.meanings import blank
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import refresh_words
from tracker.topics.model.vocabulary import SPELLINGS, WORDS
from tracker.topics.model.window import BY_ID, COLLECTING, EMPTY, meaning_at, set_topic, text_at, topic_at, vector_of
from tracker.topics.steps.membership import teach

_HALF = np.uint64(32)  # a word keeps the upper half of the hashes of its first text and author


def remembered_among(model: Model, ids: Array, authors: Array) -> dict[int, int]:
    """The positions of the remembered texts that have one of these hashes, with the hashes of their ids."""
    bounds, texts = model.window.bounds[0], model.window.texts
    positions = np.arange(bounds.remembered, bounds.read + 1)
    keys, writers = texts["keys"][positions % len(texts), BY_ID], texts["author"][positions % len(texts)]
    found = np.isin(keys, ids) | np.isin(writers, authors)
    return dict(zip(positions[found].tolist(), keys[found].tolist(), strict=True))


def words_first_in(model: Model, ids: Array, authors: Array) -> Array:
    """The slots of the words that only one of these texts has had, or only one of these authors."""
    words = model.vocabulary.words[: model.vocabulary.size]
    of_text = np.isin(words["first_text"], ids >> _HALF) & ~words["other_texts"]
    of_author = np.isin(words["first_author"], authors >> _HALF) & ~words["other_authors"]
    return np.flatnonzero((of_text | of_author) & (words["key"] != 0))


def count_words(model: Model, remembered: Mapping[int, int], known: Mapping[int, frozenset[int]]) -> Counter[int]:
    """In how many of the texts each word was counted, by its key. `known` has texts' words by the hash of their id."""
    counts: Counter[int] = Counter()
    for position, key in remembered.items():
        text = text_at(model.window, position)
        if not text.is_copy:
            counts.update(known.get(key, set()) | set(_keys_of(model, vector_of(model.window, text))))
    # Of older texts with the same words, the later ones may have been copies.
    for words in {known[key] for key in known.keys() - remembered.values()}:
        counts.update(words)
    return counts


def erase_texts(model: Model, positions: Iterable[int]) -> None:
    window, bounds = model.window, model.window.bounds[0]
    for position in positions:
        text = text_at(window, position)
        if topic_at(window, position) != NONE:
            teach(model, position, topic_at(window, position), -1)
            set_topic(window, position, NONE)
        blank(meaning_at(window, position))
        bounds.collected -= bounds.phase == COLLECTING and text.length > 0
        text.length, text.status, text.replaced, text.held, text.neighbours = 0, EMPTY, True, False, 0
        text.keys[:], text.author, text.taught, text.sampled = 0, 0, 0, 0


def erase_words(model: Model, slots: Array, counts: Counter[int]) -> tuple[set[int], list[str]]:
    """Blank these words, and those that have no text left after `counts`. Returns their keys and their spellings.

    Their rows stay, since others name them by number, until they are evicted. A word that comes again is a new one.
    """
    vocabulary, keys = model.vocabulary, np.fromiter(counts, np.uint64)
    counted, words, spellings = vocabulary.slots(keys), vocabulary.words, vocabulary.spellings
    held = counted[counted != NONE]
    words["texts"][held] -= np.fromiter(counts.values(), np.float32)[counted != NONE]
    spellings["form_bytes"][held] = spellings["forms"][held] = 0  # one may be theirs alone
    slots = np.union1d(slots, held[words["texts"][held] < 0.5])
    gone = {*words["key"][slots].tolist(), *keys[counted == NONE].tolist()}
    written = list(spelled(spellings["letters"][slots], spellings["length"][slots]))
    words[slots], spellings[slots] = WORDS.blank(1), SPELLINGS.blank(1)
    words["ignored"][slots] = True
    refresh_words(model.topics, words)
    return gone, written


def erase_sources(model: Model, ids: Array, authors: Array) -> None:
    """The hashes that tell who brought a word, or the stream's first text."""
    words, totals = model.vocabulary.words, model.vocabulary.totals
    words["first_text"][np.isin(words["first_text"], ids >> _HALF)] = 0
    words["first_author"][np.isin(words["first_author"], authors >> _HALF)] = 0
    totals["first_author"][np.isin(totals["first_author"], authors)] = 0


def erase_keywords(model: Model, erased: Erased) -> None:
    """From those that each topic was last told by."""
    wordings = model.topics.details["wording"][: model.topics.counts["rows"][0]]
    told = [bytes(each["letters"][: each["length"]]).decode().split("\n")[:-1] for each in wordings]
    erased.judge(set(chain(*told)))
    for row, keywords in enumerate(told):
        kept = "".join(f"{keyword}\n" for keyword in keywords if not erased.has_keyword(keyword)).encode()
        wordings["length"][row], wordings["letters"][row, : len(kept)] = len(kept), list(kept)


def _keys_of(model: Model, terms: Array) -> list[int]:
    return list(filter(None, model.vocabulary.words["key"][terms["index"]].tolist()))
