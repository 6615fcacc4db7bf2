"""Texts in, word ids out. A text's words depend on that text and the settings alone."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig, language_code
from tracker.records import Text
from tracker.text.chunks import CUT, MAX_CHUNKS, SIGHTING, as_octets, find_chunks
from tracker.text.hashing import pack
from tracker.text.languages import stop_words
from tracker.text.lexicon import MAX_ENTRIES, Lexicon, grown
from tracker.text.screening import cleaned
from tracker.text.selection import UNKNOWN, choose_words, language_table
from tracker.text.unspaced import with_spaces
from tracker.text.versions import version_of
from tracker.text.words import TOKEN, Words

if TYPE_CHECKING:
    from tracker.text.tagger import Tagger

_CUTS = 128
_SIGHTINGS = 2 * MAX_CHUNKS  # few enough to stay in the processor's cache between the two kernels


class Analyzer:
    def __init__(self, config: TextConfig, keeps_common: bool = True) -> None:
        """`keeps_common` is for streams, whose statistics can judge the words of `COMMON_WORDS`."""
        self._config = config
        self._dropped = stop_words().without_common if keeps_common else stop_words().lists
        self._lexicon = Lexicon(config, self._dropped)
        self._table = language_table(config.languages)
        self._home = stop_words().codes.index(config.languages[0])
        self._scores = np.zeros(len(self._table), np.int32)
        self._cuts, self._sightings = np.empty(_CUTS, CUT), np.empty(_SIGHTINGS, SIGHTING)
        self._tokens = np.empty(2 * MAX_CHUNKS, TOKEN)
        self.ignoring = self._lexicon.ignored
        self.ignored = self.ignoring.listed()

    @cached_property
    def version(self) -> str:
        return version_of(self._config)

    def select(self, texts: Sequence[Text]) -> list[str]:
        """The texts cut down to the configured parts of speech or entities: the costly step, which workers can do."""
        if self._config.features == "words":
            return cleaned([text.text for text in texts])
        pending = [text.text for text in texts if text.selected is None]
        tagged = iter(self._tagger.select(cleaned(pending)) if pending else [])
        return [next(tagged) if text.selected is None else text.selected for text in texts]

    def analyze(self, texts: Sequence[Text]) -> Words:
        if self._lexicon.size > MAX_ENTRIES:
            self._lexicon.clear()
        packed = pack([text if text.isascii() else with_spaces(text) for text in self.select(texts)])
        declared = [_language_index(text.language) if text.language else UNKNOWN for text in texts]
        languages, starts = np.array(declared, np.int64), np.zeros(len(texts) + 1, np.int64)
        done = 0
        while done < len(texts):
            ends, packed = self._find_chunks(packed, len(texts) - done)
            self._choose_words(ends, languages[done:], starts[done:])
            done += len(ends)
        tokens = self._tokens[: starts[-1]]
        for language in set(languages[languages != self._home].tolist()):
            chosen = np.repeat(languages == language, np.diff(starts))
            tokens["entry"][chosen] = self._lexicon.in_language(tokens["entry"][chosen], stop_words().codes[language])
        if self._config.ignore:
            kept = ~self._lexicon.traits["ignored"][tokens["entry"]]
            tokens["joined"][1:] &= kept[:-1]
            starts, tokens = np.concatenate([[0], kept.cumsum()])[starts], tokens[kept]
        return Words(starts, tokens, self._lexicon.entries)

    def _find_chunks(self, packed: Array, count: int) -> tuple[Array, Array]:
        """Reads some of the texts. Returns where their sightings end, and the rest of the bytes."""
        lexicon = self._lexicon
        lexicon.make_room()
        ends, new_bytes = np.empty(count, np.int64), np.empty(len(packed), np.uint8)
        texts, read, new, length = find_chunks(
            packed, as_octets(packed), lexicon.slots, lexicon.chunk_count, self._cuts, self._sightings, ends, new_bytes
        )
        if new:
            try:
                lexicon.learn(new_bytes[: length - 1].tobytes().decode(errors="replace").split("\0"))
            except BaseException:
                lexicon.clear()  # or the new slots would stay empty
                raise
        return ends[:texts], packed[read:]

    def _choose_words(self, ends: Array, languages: Array, starts: Array) -> None:
        lexicon, lists = self._lexicon, (stop_words().lists, self._dropped)
        known = lexicon.chunks, lexicon.traits, *lists, self._table, self._scores, self._home
        done = 0
        while (done := choose_words(self._sightings, ends, *known, done, languages, self._tokens, starts)) < len(ends):
            self._tokens = grown(self._tokens, starts[done], 2 * len(self._tokens))

    @cached_property
    def _tagger(self) -> "Tagger":
        from tracker.text.tagger import Tagger

        return Tagger(self._config)


@lru_cache(256)
def _language_index(tag: str) -> int:
    """A tag that names no known language, such as `und`, leaves the text to the vote."""
    codes = stop_words().codes
    return codes.index(code) if (code := language_code(tag)) in codes else UNKNOWN
