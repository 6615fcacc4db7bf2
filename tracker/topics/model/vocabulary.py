"""The words of a stream: how they are used, and how they are written. A word's slot is its row's number."""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.layout import f4, f8, flag, i1, i8, record, u1, u2, u4, u8
from tracker.linalg.network import decay
from tracker.text.hashing import first_place
from tracker.text.words import SPELLING_BYTES
from tracker.topics.model.forms import FORM_BYTES, note_form, word_mark
from tracker.topics.model.tables import NONE, Columns, Table, new_numbers, taken

LATELY_TEXTS = 300  # the memory of a word's latest rate
_COMPANY_MEMORY = 50  # uses of a word
_VOTE_FOR, _VOTE_AGAINST, _MAX_VOTES = 3, 2, 24
_MOST_TEXTS = 500_000
FULL_BOND = 16
_LEAST_RATE = 1 / 25_000
_KEPT_WORDS = 0.75  # of the limit, after an eviction

TOTALS = Table(
    "vocabulary",
    record(
        words=i8,
        overflow=i8,  # words allowed past the limit until the next eviction, where those that are needed fill it
        texts=f8,  # that the words' counts are counts of
        first_author=u8,
        has_authors=flag,  # more than one
    ),
)

WORDS = Table(
    "words",
    record(
        key=u8,
        last_seen=i8,  # a position
        texts=f4,
        uses=f4,
        lately=f4,  # its texts, fading, as of `last_seen`
        crowd=f4,  # the mean of that when it came again
        gap=f4,  # between its last two texts
        cased=f4,  # how often its letter case meant something,
        capitals=f4,  # and how often it was then capitalised
        company=f4,  # how alike two texts that have it are in their other words,
        company_samples=f4,  # over so many pairs
        first_text=u4,  # hashes of the id and of the author that brought it
        first_author=u4,
        other_texts=flag,  # have it too
        other_authors=flag,
        admitted=flag,  # to topics
        partner=u2,  # the mark of the word that stands next to it most,
        bond=u1,  # and how often lately, up to FULL_BOND
        ignored=flag,  # the user has listed it since a text last brought it
    ),
)

SPELLINGS = Table(
    "spellings",
    record(
        form=u8,  # the hash of the spelling that texts use most,
        votes=i1,  # and its lead in a running vote
        length=u1,
        letters=(u1, SPELLING_BYTES),
        form_bytes=u1,
        forms=(u1, FORM_BYTES),  # see `forms`
    ),
    lengths={"letters": "length", "forms": "form_bytes"},
)


class Vocabulary(NamedTuple):
    totals: Array
    words: Array
    spellings: Array
    table: Array  # open addressing, from a word's key to its slot
    places: Array  # for `sparse.mark`

    @classmethod
    def open(cls, totals: Array, words: Array, spellings: Array, capacity: int) -> "Vocabulary":
        totals["words"] = len(words)
        table = np.full(2 << (capacity - 1).bit_length(), NONE, np.int32)
        _fill_table(table, words)
        padded = WORDS.padded(words, capacity), SPELLINGS.padded(spellings, capacity)
        return cls(totals, *padded, table, np.zeros(capacity, np.uint16))

    @classmethod
    def load(cls, columns: Columns) -> "Vocabulary":
        words = WORDS.rows(columns)
        return cls.open(TOTALS.single(columns), words, SPELLINGS.rows(columns), len(words) + 128)

    def columns(self) -> dict[str, Array]:
        rows = WORDS.columns(self.words[: self.size]) | SPELLINGS.columns(self.spellings[: self.size])
        return TOTALS.columns(self.totals) | rows

    @property
    def size(self) -> int:
        return int(self.totals["words"][0])

    def grown(self, capacity: int) -> "Vocabulary":
        return self.open(self.totals, self.words[: self.size], self.spellings[: self.size], capacity)

    def thinned(self, limit: int, needed: Array, position: int, room: int) -> tuple["Vocabulary", Array]:
        """Without the words least likely to come again, but for the `needed` slots. Also each word's new slot."""
        words, kept = self.words[: self.size], int(_KEPT_WORDS * limit)
        spare = max(limit - kept, room)
        worth = words["texts"] / (position - words["last_seen"] + 1.0)
        worth[needed] = np.inf
        survivors = np.sort(np.argsort(-worth, kind="stable")[: max(kept, int(np.isinf(worth).sum()))])
        new_slots, spellings = new_numbers(survivors, len(words)), taken(self.spellings, survivors)
        self.totals["overflow"] = max(len(survivors) + spare - limit, 0)
        return self.open(self.totals, taken(words, survivors), spellings, len(survivors) + spare), new_slots

    def slots(self, keys: Array) -> Array:
        """NONE for a word that it lacks."""
        slots = np.zeros(len(keys), np.int64)
        _find_slots(self.table, self.words, keys, slots)
        return slots


@step
def _table_place(table: Array, words: Array, key: np.uint64) -> int:
    place = first_place(table, key)
    while table[place] != NONE and words[table[place]].key != key:
        place = (place + 1) & (len(table) - 1)
    return place


@kernel
def _fill_table(table: Array, words: Array) -> None:
    for slot in range(len(words)):
        table[_table_place(table, words, words[slot].key)] = slot


@kernel
def _find_slots(table: Array, words: Array, keys: Array, slots: Array) -> None:
    for i in range(len(keys)):
        slots[i] = table[_table_place(table, words, keys[i])]


@step
def has_room_for_words(vocabulary: Vocabulary, words: int, limit: int) -> bool:
    totals = vocabulary.totals[0]
    return bool(totals.words + words <= min(len(vocabulary.words), limit + totals.overflow))


@step
def word_slot(vocabulary: Vocabulary, key: np.uint64) -> int:
    """The word's slot, which is made if the word is new."""
    table, totals = vocabulary.table, vocabulary.totals[0]
    place = _table_place(table, vocabulary.words, key)
    if table[place] == NONE:
        table[place], vocabulary.words[totals.words].key = totals.words, key
        totals.words += 1
    return int(table[place])


@step
def count_text(totals: Record, author: np.uint64) -> None:
    if totals.texts == 0:
        totals.first_author = author
    totals.has_authors |= author != totals.first_author
    totals.texts += 1


@step
def count_word(word: Record, uses: float, position: int, least_gap: float) -> None:
    """Count one more text with this word. It has lift, and is admitted, if it came back within `least_gap` / texts."""
    word.gap = position - word.last_seen
    word.admitted |= 0 < word.texts * word.gap <= least_gap
    faded = word.lately * decay(word.gap * (1 / LATELY_TEXTS))
    word.lately, word.crowd = 1 + faded, word.crowd + (faded - word.crowd) / (word.texts + 1)
    word.texts += 1
    word.uses += uses
    word.last_seen, word.ignored = position, False


@step
def note_source(word: Record, text: np.uint64, author: np.uint64) -> None:
    """Before the word is counted. `author` is 0 where there is none."""
    text_hash, author_hash = np.uint32(text >> np.uint64(32)), np.uint32(author >> np.uint64(32))
    if word.texts == 0:
        word.first_text, word.first_author = text_hash, author_hash
    word.other_texts |= text_hash != word.first_text
    word.other_authors |= author_hash != word.first_author or author == 0


@step
def is_public(word: Record, totals: Record) -> bool:
    """A word of one text or one author may be a secret. Where one author wrote everything, only the texts count."""
    return bool(word.other_texts and (word.other_authors or not totals.has_authors) and not word.ignored)


@step
def note_partner(word: Record, before: int, after: int) -> None:
    """The marks of the words that it is joined to in a text, or NONE."""
    if word.partner == before or word.partner == after:
        word.bond = min(word.bond + 4, FULL_BOND)
    elif word.bond > 4:
        word.bond -= 5
    else:
        # The sides take turns, until one of them holds.
        chosen = before if after == NONE or (before != NONE and int(word.texts) & 1) else after
        word.partner, word.bond = max(chosen, 0), 0


@step
def bond_between(first: Record, second: Record) -> float:
    """From 0 to 1: how far the two are one thing, as "New York" is."""
    forward, back = first.partner == word_mark(second.key), second.partner == word_mark(first.key)
    return float(max(first.bond * forward, second.bond * back) / FULL_BOND)


@step
def note_company(word: Record, likeness: float) -> None:
    word.company_samples = min(word.company_samples + 1, _COMPANY_MEMORY)
    word.company += (likeness - word.company) / word.company_samples + 1e-12  # never denormal, which is slow


@step
def word_rate(word: Record, texts: float) -> float:
    """The share of the stream's texts that have it. However long the stream runs, none is rarer than a floor."""
    return float(max((word.texts + 1) / (texts + 20), _LEAST_RATE))


@step
def capital_share(word: Record) -> float:
    return float(word.capitals / (word.cased + 1))


@step
def note_spelling(word: Record, spelling: Record, entry: Record, telling: bool) -> None:
    """Keep the form that texts use most. Only a `telling` use shows the word's letter case."""
    if telling:
        word.cased += 1
        word.capitals += entry.capitalised
    if spelling.form == entry.form:
        spelling.votes = min(spelling.votes + _VOTE_FOR * telling, _MAX_VOTES)
        return
    note_form(spelling, entry)
    if spelling.form == 0 or (spelling.votes <= 0 and telling):
        spelling.form, spelling.votes, spelling.length = entry.form, _VOTE_FOR * telling, entry.length
        for i in range(entry.length):
            spelling.letters[i] = entry.spelling[i]
    else:
        spelling.votes -= _VOTE_AGAINST * telling


@step
def age_counts(vocabulary: Vocabulary) -> None:
    """Halve all counts now and then, so that they follow the language and stay exact in 32 bits."""
    totals = vocabulary.totals[0]
    if totals.texts >= _MOST_TEXTS:
        totals.texts /= 2
        for slot in range(totals.words):
            word = vocabulary.words[slot]
            word.texts, word.uses = word.texts / 2, word.uses / 2
            word.cased, word.capitals = word.cased / 2, word.capitals / 2
