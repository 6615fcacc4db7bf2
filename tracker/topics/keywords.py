"""A topic in words: its heaviest words as people write them, with phrases kept whole."""

from tracker.compiled import Array, Record, step
from tracker.linalg.sparse import sort_largest
from tracker.topics.state import KEYWORDS, NONE, WORDING_BYTES, State
from tracker.topics.vocabulary import capital_share

_CANDIDATES = 2 * KEYWORDS
_PHRASE_SHARE = 0.4  # of a word's uses, next to the other word
_PHRASE_BALANCE = 0.3  # the lighter word's weight against the heavier's, times both words' shares
_PHRASE_WORDS = 3
_FAINTEST = 0.12  # against the first keyword
_NAME_SHARE = 0.15
_SPACE, _NEWLINE, _CAPITAL_A, _SMALL_A, _SMALL_Z = b" \nAaz"


@step
def _bond(words: Array, first: Record, second: Record) -> float:
    """How surely two terms are a phrase in this order; 0 if they aren't."""
    left, right = words[first.index], words[second.index]
    forward = left.follower_share if left.follower == second.index and left.sightings >= 3 else 0.0
    backward = right.leader_share if right.leader == first.index and right.sightings >= 3 else 0.0
    balance = min(first.weight, second.weight) / max(first.weight, second.weight)
    is_phrase = max(forward, backward) >= _PHRASE_SHARE and balance * (forward + backward) >= _PHRASE_BALANCE
    return float(forward + backward) if is_phrase else 0.0


@step
def _take_phrase(words: Array, terms: Array, count: int, start: int, chain: Array) -> tuple[int, int]:
    """Grow a phrase both ways from a term, into `chain[first:last + 1]`."""
    first = last = _PHRASE_WORDS
    chain[first] = start
    while last - first + 1 < _PHRASE_WORDS:
        best, strongest, leads = NONE, 0.0, False
        for i in range(start + 1, count):
            if i != chain[first] and i != chain[last]:
                before, after = _bond(words, terms[i], terms[chain[first]]), _bond(words, terms[chain[last]], terms[i])
                if max(before, after) > strongest:
                    best, strongest, leads = i, max(before, after), before > after
        if best == NONE:
            break
        first, last = first - leads, last + (not leads)
        chain[first if leads else last] = best
    return first, last


@step
def write_keywords(state: State, size: int, wording: Record) -> None:
    """Spell out the vector in `terms`, which is left sorted."""
    terms, chain = state.work[0].terms, state.work[0].chain
    count = sort_largest(terms, size, _CANDIDATES)
    faintest, length, written = _FAINTEST * terms[0].weight, 0, 0
    for start in range(count):
        if terms[start].weight == 0 or (terms[start].weight < faintest and written >= KEYWORDS // 2):
            continue
        first, last = _take_phrase(state.words, terms, count, start, chain)
        end, is_name = length, False
        for i in range(first, last + 1):
            is_name |= capital_share(state.words[terms[chain[i]].index]) > 0.5
            end += state.spellings[terms[chain[i]].index].length + 1
        if end > WORDING_BYTES or written == KEYWORDS:
            break
        for i in range(first, last + 1):
            terms[chain[i]].weight = 0
            spelling = state.spellings[terms[chain[i]].index]
            for j in range(spelling.length):
                wording.letters[length + j] = spelling.letters[j]
            # In a name, a word that is sometimes capitalised is so: Super Bowl.
            may_rise = is_name and first < last and capital_share(state.words[terms[chain[i]].index]) > _NAME_SHARE
            if may_rise and _SMALL_A <= spelling.letters[0] <= _SMALL_Z:
                wording.letters[length] -= _SMALL_A - _CAPITAL_A
            length += spelling.length + 1
            wording.letters[length - 1] = _NEWLINE if i == last else _SPACE
        written += 1
    wording.length = length


@step
def remember_words(state: State, size: int, told: Array) -> None:
    """Note the first of the sorted `terms`."""
    for i in range(len(told)):
        told[i] = state.work[0].terms[i].index if i < size else NONE


@step
def copy_wording(source: Record, target: Record) -> None:
    target.length = source.length
    for i in range(source.length):
        target.letters[i] = source.letters[i]
