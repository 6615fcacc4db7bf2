"""A topic in words: its heaviest words as its own texts write them, with phrases kept whole."""

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, sort_largest
from tracker.topics.model import Model
from tracker.topics.model.forms import find_form
from tracker.topics.model.profile import PROFILE_WORDS, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import TOLD_WORDS, WORDING_BYTES
from tracker.topics.model.vocabulary import Vocabulary, is_public
from tracker.topics.reporting.phrases import CANDIDATES, USES, find_uses, take_phrase, usual_form

KEYWORDS = 10
_FAINTEST = 0.12  # against the first keyword
_STILL_TRUE = 0.75  # the part of the heaviest words' weight that those last told must keep
_SPACE, _NEWLINE = b" \n"
_CASE_BIT = 32


@step
def _heaviest_public(vocabulary: Vocabulary, terms: Array, heaviest: Array, wanted: int) -> int:
    count = 0
    for i in range(len(terms)):
        heaviest[count].index, heaviest[count].weight = terms[i].index, terms[i].weight
        count += is_public(vocabulary.words[terms[i].index], vocabulary.totals[0])
    return sort_largest(heaviest, count, wanted)


@step
def _is_alike(first: Array, second: Array) -> bool:
    """But for letter case, in ASCII."""
    is_alike = len(first) == len(second)
    for i in range(len(first) if is_alike else 0):
        is_alike &= first[i] | _CASE_BIT == second[i] | _CASE_BIT
    return is_alike


@step
def _letters(spelling: Record, mark: int, is_sure: bool) -> Array:
    """Of a form. The stream's usual one stands in where that is forgotten, or only opened sentences and titles."""
    at, length = find_form(spelling.forms[: spelling.form_bytes], mark)
    usual, own = spelling.letters[: spelling.length], spelling.forms[at : at + length]
    return usual if not length or (not is_sure and _is_alike(usual, own)) else own  # type: ignore[no-any-return]


@step
def _write_phrase(spellings: Array, terms: Array, uses: Record, wording: Record) -> None:
    """Add it as a line, if there is room."""
    length = wording.length
    for place in range(uses.length):
        mark, is_sure = usual_form(uses, place)
        letters = _letters(spellings[terms[uses.words[place]].index], mark, is_sure)
        if length + len(letters) >= WORDING_BYTES:
            return
        for i in range(len(letters)):
            wording.letters[length + i] = letters[i]
        length += len(letters) + 1
        wording.letters[length - 1] = _NEWLINE if place == uses.length - 1 else _SPACE
    wording.length = length


@step
def write_keywords(model: Model, profile: Record, wording: Record, told: Array) -> bool:
    """Spell out a profile, and note its heaviest words in `told`. Returns whether it had texts to go by."""
    terms, uses, vocabulary = local_array(PROFILE_WORDS, TERM), local_array(1, USES)[0], model.vocabulary
    terms = terms[: _heaviest_public(vocabulary, terms_of(profile), terms, CANDIDATES)]
    for i in range(TOLD_WORDS):
        told[i] = terms[i].index if i < len(terms) else NONE
    has_texts = find_uses(model, profile.arrivals[: profile.arrived], terms, uses)
    faintest, written, wording.length = _FAINTEST * terms[0].weight if len(terms) else 0.0, 0, 0
    for start in range(len(terms)):
        if terms[start].weight > (faintest if written >= KEYWORDS // 2 else 0.0) and written < KEYWORDS:
            take_phrase(vocabulary.words, terms, uses, start)
            _write_phrase(vocabulary.spellings, terms, uses, wording)
            written += 1
            for place in range(uses.length):
                terms[uses.words[place]].weight = 0
    return has_texts


@step
def keywords_have_moved(vocabulary: Vocabulary, vector: Array, told: Array) -> bool:
    """Whether the words that were told have clearly fallen behind the heaviest."""
    terms, heaviest, kept, best_kept = local_array(PROFILE_WORDS, TERM), 0.0, 0.0, 0.0
    count = _heaviest_public(vocabulary, vector, terms, TOLD_WORDS)
    for i in range(count):
        heaviest += terms[i].weight
    for i in range(len(vector)):
        for j in range(TOLD_WORDS):
            if vector[i].index == told[j]:
                kept, best_kept = kept + vector[i].weight, max(best_kept, vector[i].weight)
    return bool(count > 0 and (kept < _STILL_TRUE * heaviest or best_kept < _STILL_TRUE * terms[0].weight))


@step
def copy_wording(source: Record, target: Record) -> None:
    target.length = source.length
    for i in range(source.length):
        target.letters[i] = source.letters[i]
