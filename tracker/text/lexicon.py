"""The analysis of every chunk seen lately. It is only a cache: emptying it changes no result."""

from itertools import chain, repeat
from operator import ne

import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig
from tracker.text.chunks import CHUNK, MAX_CHUNKS, SLOT, move_slots
from tracker.text.hashing import hash_strings
from tracker.text.languages import Stems, stop_words
from tracker.text.selection import FAIR_VOTE, FULL_VOTE, NO_VOTE, WEAK_VOTE
from tracker.text.spelling import keys_of, spellings_in
from tracker.text.words import ENTRY, SPELLING_BYTES

MAX_ENTRIES = 400_000
_FIRST_ENTRIES = 2**17
_MAX_SLOTS = 2**20

# What choosing a text's words needs of an entry.
TRAITS = np.dtype(
    [
        ("group", np.int16),  # of stop words
        ("vote", np.uint8),
        ("stop", np.bool_),  # a word that only looks like its group's language is not
        ("at_home", np.bool_),  # a stop word of the first configured language
        ("word", np.bool_),  # not a gap, a lone letter or an overlong word
        ("capitalised", np.bool_),
        ("hashtag", np.bool_),
        ("ignored", np.bool_),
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
        self._acronyms = hash_strings(_ACRONYMS)
        self.entries, self.traits = np.zeros(_FIRST_ENTRIES, ENTRY), np.zeros(_FIRST_ENTRIES, TRAITS)
        self.clear()

    def clear(self) -> None:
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
        counts = np.fromiter(map(len, found), np.int32, len(found))
        new = self.chunks[self.chunk_count : self.chunk_count + len(chunks)]
        new["first"], new["count"] = self.size + counts.cumsum() - counts, counts
        self.chunk_count += len(chunks)

        spellings = list(chain.from_iterable(found))
        keys, encoded = keys_of(spellings), list(map(str.encode, spellings))
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        entries, traits = self._more(len(spellings))
        self._identify(keys, self._language, entries, traits)
        entries["form"] = hash_strings(spellings)
        entries["length"] = np.minimum(lengths, SPELLING_BYTES)
        entries["spelling"] = np.array(encoded, f"S{SPELLING_BYTES}").view(np.uint8).reshape(-1, SPELLING_BYTES)
        traits["hashtag"] = entries["spelling"][:, 0] == ord("#")
        capital = np.fromiter(map(ne, spellings, map(str.lower, spellings)), bool, len(spellings))
        traits["capitalised"] = entries["capitalised"] = traits["hashtag"] | capital
        # Two bytes may be one letter. A character of three is a word in Chinese.
        lone = (lengths - traits["hashtag"] < 2) | ((lengths == 2) & (entries["spelling"][:, 0] > 127))
        traits["word"] = ~lone & (lengths <= SPELLING_BYTES)
        self._mark_stop_words(keys, entries, traits)

    def _mark_stop_words(self, keys: list[str], entries: Array, traits: Array) -> None:
        stops = stop_words()
        groups = np.fromiter(map(stops.group_of.get, keys, repeat(0)), np.int16, len(keys))
        traits["stop"] = groups > 0
        groups = np.where(groups, groups, stops.telltale_groups(keys))
        if not len(voters := np.flatnonzero(groups)):
            return
        written, length = entries["spelling"][voters], entries["length"][voters]
        acronym = (written[:, 1] == ord(".")) | (entries["form"][voters, None] == self._acronyms).any(axis=1)
        group = groups[voters] * ~acronym
        plain, stop = written.max(axis=1) < 128, traits["stop"][voters]
        # Names are what may be mistaken for a stop word. Many have four letters (Mali, Lima), and few have accents.
        vote = np.where(plain & ((length == 4) | ~stop), FAIR_VOTE, FULL_VOTE)
        vote = np.where(traits["capitalised"][voters], np.where(plain | ~stop, WEAK_VOTE, FAIR_VOTE), vote)
        vote[stops.look_alike[group] | acronym | (length == 1)] = NO_VOTE
        traits["group"][voters], traits["vote"][voters] = group, vote
        traits["at_home"][voters] = stops.lists[group, self._home] & stop

    def in_language(self, indices: Array, language: str) -> Array:
        """The entries of the same forms under another language's stemmer."""
        twins = self._restemmed.get(language, np.empty(0, np.int32))  # 0 where there is none yet
        if len(twins) < self.size:
            twins = self._restemmed[language] = grown(twins, len(twins), 2 * self.size)
        if len(new := np.unique(indices[twins[indices] == 0])):
            twins[new] = np.arange(self.size, self.size + len(new))
            entries, traits = self._more(len(new))
            entries[:] = self.entries[new]
            written = np.ascontiguousarray(entries["spelling"]).view(f"S{SPELLING_BYTES}").ravel().tolist()
            self._identify(keys_of(list(map(bytes.decode, written))), language, entries, traits)
        return twins[indices]

    def _identify(self, keys: list[str], language: str, entries: Array, traits: Array) -> None:
        entries["word"] = self._ids(keys, language)
        if self._ignored_keys:
            traits["ignored"] = np.isin(entries["word"], self._ids(self._ignored_keys, language))

    def _ids(self, keys: list[str], language: str) -> Array:
        return hash_strings(self._stems.of(keys, language))

    def _more(self, count: int) -> tuple[Array, Array]:
        start, self.size = self.size, self.size + count
        if self.size > len(self.entries):
            self.entries, self.traits = (grown(array, start, 2 * self.size) for array in (self.entries, self.traits))
        self.traits[start : self.size].view(np.uint8)[:] = 0
        return self.entries[start : self.size], self.traits[start : self.size]


def grown(array: Array, used: int, length: int) -> Array:
    larger = np.zeros(length, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # NumPy would copy field by field
    return larger
