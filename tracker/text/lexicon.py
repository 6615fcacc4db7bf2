"""The analysis of every chunk seen lately. It is only a cache: emptying it changes no result."""

from itertools import chain

import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig
from tracker.text.chunks import CHUNK, MAX_CHUNKS, SLOT, move_slots, number_chunks
from tracker.text.entries import TRAITS, describe_forms
from tracker.text.hashing import hash_packed, hash_strings, pack
from tracker.text.ignoring import Ignored
from tracker.text.languages import Stems, stop_words
from tracker.text.spelling import keys_of, spellings_in
from tracker.text.words import ENTRY, spelled

MAX_ENTRIES = 400_000
_FIRST_ENTRIES = 2**17
_MAX_SLOTS = 2**20


class Lexicon:
    def __init__(self, config: TextConfig, dropped: Array) -> None:
        self._language = config.languages[0]
        self._group_kinds = stop_words().group_kinds(self._language, dropped)
        self._stems = Stems(config.languages, config.stemming)
        self.ignored, self._ignores = Ignored(config, self._stems), bool(config.ignore)
        self.clear()

    def clear(self) -> None:
        """An entry is never written twice, since an engine may still be reading it."""
        self.entries, self.traits = np.zeros(_FIRST_ENTRIES, ENTRY), np.zeros(_FIRST_ENTRIES, TRAITS)
        self.slots, self.chunks = np.zeros(2**12, SLOT), np.zeros(_MAX_SLOTS // 2, CHUNK)
        self.size = self.chunk_count = 0
        self._restemmed: dict[str, Array] = {}

    def make_room(self) -> None:
        """Room for at least a text's worth of new chunks."""
        while self.chunk_count + MAX_CHUNKS > len(self.slots) // 2:
            earlier, self.slots = self.slots, np.zeros(min(2 * len(self.slots), _MAX_SLOTS), SLOT)
            if len(earlier) < _MAX_SLOTS:
                move_slots(earlier, self.slots)
            else:
                self.chunk_count = 0

    def learn(self, chunks: list[str]) -> None:
        """Analyses new chunks, all at once."""
        found = list(map(spellings_in, chunks))
        number_chunks(self.chunks[self.chunk_count :], np.array(list(map(len, found))), self.size)
        self.chunk_count += len(chunks)

        spellings = list(chain.from_iterable(found))
        keys = keys_of(spellings)
        packed = pack([*spellings, *map(str.lower, spellings), *self._stems.of(keys, self._language)])
        hashes = hash_packed(packed, 3 * len(keys)).reshape(3, len(keys))
        entries, traits = self._more(len(keys))
        describe_forms(packed, hashes, stop_words().groups(keys), self._group_kinds, entries, traits)
        self._mark_ignored(entries, traits, spellings, self._language)

    def in_language(self, indices: Array, language: str) -> Array:
        """The entries of the same forms under another language's stemmer."""
        twins = self._restemmed.get(language, np.empty(0, np.int32))  # 0 where there is none yet
        if len(twins) < self.size:
            twins = self._restemmed[language] = grown(twins, len(twins), 2 * self.size)
        if len(new := np.unique(indices[twins[indices] == 0])):
            twins[new] = np.arange(self.size, self.size + len(new))
            entries, traits = self._more(len(new))
            entries[:] = self.entries[new]
            spellings = spelled(entries["spelling"], entries["length"])
            entries["word"] = hash_strings(self._stems.of(keys_of(spellings), language))
            self._mark_ignored(entries, traits, spellings, language)
        return twins[indices]

    def _mark_ignored(self, entries: Array, traits: Array, spellings: list[str], language: str) -> None:
        if self._ignores:
            traits["ignored"] = self.ignored.among(entries["word"], spellings, language)

    def _more(self, count: int) -> tuple[Array, Array]:
        start, self.size = self.size, self.size + count
        if self.size > len(self.entries):
            self.entries, self.traits = (grown(array, start, 2 * self.size) for array in (self.entries, self.traits))
        return self.entries[start : self.size], self.traits[start : self.size]


def grown(array: Array, used: int, length: int) -> Array:
    larger = np.zeros(length, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # NumPy would copy field by field
    return larger
