"""What the lexicon notes of each written form, once it has been cut out and stemmed."""

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.layout import flag, i2, record, u1
from tracker.text.words import SPELLING_BYTES

# A stop word's vote for its languages. A capital that opens a sentence gets one more.
NO_VOTE, WEAK_VOTE, FAIR_VOTE, FULL_VOTE = range(4)

# What choosing a text's words needs of an entry.
TRAITS = record(
    group=i2,  # of stop words
    vote=u1,
    stop=flag,  # a word that only looks like its group's language is not
    at_home=flag,  # a stop word of the first configured language
    common=flag,  # one that is kept all the same
    digits=u1,  # of a bare number
    before_code=flag,
    unit=flag,
    word=flag,  # not a gap, a lone letter or an overlong word
    capitalised=flag,
    hashtag=flag,
    ignored=flag,
)

_HASH, _DOT, _ZERO, _NINE = b"#.09"
_ACRONYMS = np.array([b"US", b"WHO", b"IT", b"EU", b"UN", b"LA"], "S4").view("<u4")  # spelled like stop words


@kernel
def describe_forms(packed: Array, hashes: Array, groups: Array, kinds: Array, entries: Array, traits: Array) -> None:
    """`packed` starts with the spellings. `hashes` has a row for them, for them in lower case, and for their stems."""
    start = 0
    for i in range(len(entries)):
        entry, trait, length, digits, is_ascii = entries[i], traits[i], 0, 0, True
        while packed[start + length]:
            is_ascii &= packed[start + length] < 128
            digits += _ZERO <= packed[start + length] <= _NINE
            length += 1
        entry.form, entry.word, entry.length = hashes[0, i], hashes[2, i], min(length, SPELLING_BYTES)
        for j in range(SPELLING_BYTES):
            entry.spelling[j] = packed[start + j] if j < length else 0
        trait.hashtag, trait.ignored = packed[start] == _HASH, False
        trait.capitalised = entry.capitalised = trait.hashtag or hashes[0, i] != hashes[1, i]
        # Two bytes may be one letter. A character of three is a word in Chinese.
        is_lone = length - trait.hashtag < 2 or (length == 2 and packed[start] >= 128)
        trait.word = not is_lone and length <= SPELLING_BYTES
        trait.stop, trait.group = kinds[groups[i]].listed, 0 if _is_acronym(entry) else groups[i]
        kind, trait.digits = kinds[trait.group], digits if digits == length else 0
        trait.at_home, trait.common, trait.before_code, trait.unit = (
            kind.at_home,
            kind.common,
            kind.before_code,
            kind.unit,
        )
        may_vote = kind.votes and length > 1
        trait.vote = _vote(trait, length, is_ascii) if may_vote else NO_VOTE
        start += length + 1


@step
def _is_acronym(entry: Record) -> bool:
    letters, found = 0, entry.spelling[1] == _DOT
    for i in range(4):
        letters |= int(np.int64(entry.spelling[i])) << 8 * i
    for i in range(len(_ACRONYMS)):
        found |= letters == _ACRONYMS[i]
    return bool(found)


@step
def _vote(trait: Record, length: int, is_ascii: bool) -> int:
    """Names are what may be mistaken for a stop word. Many have four letters (Mali, Lima), and few have accents."""
    if trait.capitalised:
        return WEAK_VOTE if is_ascii or not trait.stop else FAIR_VOTE
    return FAIR_VOTE if is_ascii and (length == 4 or not trait.stop) else FULL_VOTE
