"""The analysis of every chunk seen lately. It is only a cache: emptying it changes no result."""

from itertools import chain, compress
from operator import ne

import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig
from tracker.text.chunks import SLOT, SLOT_BITS
from tracker.text.hashing import hash_strings
from tracker.text.languages import Stems, stop_words
from tracker.text.selection import CAPITALISED_VOTE, FULL_VOTE, LONG_VOTE
from tracker.text.spelling import keys_of, spellings_in
from tracker.text.words import ENTRY, SPELLING_BYTES

MAX_ENTRIES = 400_000

# What choosing a text's words needs of an entry.
TRAITS = np.dtype(
    [
        ("group", np.int16),  # of stop words
        ("vote", np.uint8),
        ("at_home", np.bool_),  # a stop word of the first configured language
        ("word", np.bool_),  # not a gap, a lone letter or an overlong word
        ("capitalised", np.bool_),
        ("hashtag", np.bool_),
    ],
    align=True,
)

_ACRONYMS = ("US", "WHO", "IT", "EU", "UN", "LA")  # spelled like stop words


class Lexicon:
    def __init__(self, config: TextConfig) -> None:
        self._language = config.languages[0]
        self._home = stop_words().codes.index(self._language)
        self._stems = Stems(config.languages, config.stemming)
        ignored = [word for phrase in config.ignore for chunk in phrase.split() for word in spellings_in(chunk) if word]
        self._ignored_keys = keys_of(ignored)
        self.ignored = np.unique(np.concatenate([self._ids(self._ignored_keys, code) for code in config.languages]))
        self.clear()

    def clear(self) -> None:
        self.entries, self.traits = np.zeros(2**12, ENTRY), np.zeros(2**12, TRAITS)
        self.size = 0
        self._restemmed: dict[str, dict[int, int]] = {}
        self.forget_chunks()

    def forget_chunks(self) -> None:
        self.slots = np.zeros(1 << SLOT_BITS, SLOT)
        self.chunk_count = 0

    def learn(self, chunks: list[str], slots: Array) -> None:
        """Analyses new chunks, all at once, and fills their slots."""
        found = [(chunk,) if chunk.isalpha() and chunk.isascii() else spellings_in(chunk) for chunk in chunks]
        counts = np.fromiter(map(len, found), np.int32, len(found))
        self.slots["first"][slots] = self.size + counts.cumsum() - counts
        self.slots["count"][slots] = counts
        self.chunk_count += len(chunks)

        spellings = list(chain.from_iterable(found))
        keys, encoded = keys_of(spellings), list(map(str.encode, spellings))
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        entries, traits = self._more(len(spellings))
        entries["word"], entries["form"] = self._ids(keys, self._language), hash_strings(spellings)
        entries["length"] = np.minimum(lengths, SPELLING_BYTES)
        entries["spelling"] = np.array(encoded, f"S{SPELLING_BYTES}").view(np.uint8).reshape(-1, SPELLING_BYTES)
        traits["hashtag"] = entries["spelling"][:, 0] == ord("#")
        capital = np.fromiter(map(ne, spellings, map(str.lower, spellings)), bool, len(spellings))
        traits["capitalised"] = entries["capitalised"] = traits["hashtag"] | capital
        # Two bytes may be one letter. A character of three is a word in Chinese.
        lone = (lengths - traits["hashtag"] < 2) | ((lengths == 2) & (entries["spelling"][:, 0] > 127))
        traits["word"] = ~lone & (lengths <= SPELLING_BYTES)
        self._mark_stop_words(spellings, keys, traits)

    def _mark_stop_words(self, spellings: list[str], keys: list[str], traits: Array) -> None:
        lists = stop_words()
        for index in compress(range(len(keys)), map(lists.group_of.__contains__, keys)):
            spelling, group, trait = spellings[index], lists.group_of[keys[index]], traits[index]
            if spelling in _ACRONYMS or "." in spelling:
                continue
            trait["group"], trait["at_home"] = group, lists.lists[group, self._home]
            if not lists.look_alike[group] and (len(spelling) > 1 or not spelling.isascii()):
                lower_vote = LONG_VOTE if len(spelling) > 3 and spelling.isascii() else FULL_VOTE
                trait["vote"] = CAPITALISED_VOTE if trait["capitalised"] else lower_vote

    def in_language(self, indices: Array, language: str) -> Array:
        """The entries of the same forms under another language's stemmer."""
        known = self._restemmed.setdefault(language, {})
        wanted = indices.tolist()
        if new := list(set(wanted).difference(known)):
            known.update(zip(new, range(self.size, self.size + len(new)), strict=True))
            entries, _ = self._more(len(new))
            entries[:] = self.entries[new]
            written = np.ascontiguousarray(entries["spelling"]).view(f"S{SPELLING_BYTES}").ravel().tolist()
            words = self._ids(keys_of(list(map(bytes.decode, written))), language)
            if self._ignored_keys:
                words[np.isin(words, self._ids(self._ignored_keys, language))] = self.ignored[0]
            entries["word"] = words
        return np.fromiter(map(known.__getitem__, wanted), np.int32, len(wanted))

    def _ids(self, keys: list[str], language: str) -> Array:
        return hash_strings(self._stems.of(keys, language))

    def _more(self, count: int) -> tuple[Array, Array]:
        start, self.size = self.size, self.size + count
        if self.size > len(self.entries):
            self.entries, self.traits = (grown(array, start, 2 * self.size) for array in (self.entries, self.traits))
        return self.entries[start : self.size], self.traits[start : self.size]


def grown(array: Array, used: int, length: int) -> Array:
    larger = np.zeros(length, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # NumPy would copy field by field
    return larger
