"""Texts in, word ids out."""

import re
from collections.abc import Sequence

import numpy as np
import Stemmer

from tracker.config.text import TextConfig
from tracker.records import Text
from tracker.text.hashing import hash_strings
from tracker.text.words import ENTRY, SPELLING_BYTES, TOKEN, Words

_WORD = re.compile(r"(?:https?://\S+|@\w+)|([^\W\d_]\w+)")


class Analyzer:
    def __init__(self, config: TextConfig) -> None:
        from spacy.lang.en.stop_words import STOP_WORDS

        self._stop, self._stem = STOP_WORDS, Stemmer.Stemmer("en").stemWords
        self.version = "0"
        self.ignored = hash_strings(self._stem([word.lower() for word in config.ignore]))

    def select(self, texts: Sequence[Text]) -> list[str]:
        return [text.text for text in texts]

    def analyze(self, texts: Sequence[Text], selected: bool = False) -> Words:
        forms: dict[str, int] = {}
        tokens, starts = [], [0]
        for text in texts:
            end = -9
            for match in _WORD.finditer(text.text):
                if (form := match[1]) and form.lower() not in self._stop and len(form.encode()) <= SPELLING_BYTES:
                    at = match.start()
                    opens = at == 0 or text.text[at - 2 : at] == ". "
                    tokens.append((forms.setdefault(form, len(forms)), opens, at == end + 1))
                    end = match.end()
            starts.append(len(tokens))
        lexicon = np.zeros(len(forms), ENTRY)
        lexicon["word"] = hash_strings(self._stem([form.lower() for form in forms]))
        lexicon["form"] = hash_strings(list(forms))
        lexicon["capitalised"] = [form != form.lower() for form in forms]
        spellings = np.array([form.encode() for form in forms], f"S{SPELLING_BYTES}")
        lexicon["length"] = np.strings.str_len(spellings)
        lexicon["spelling"] = spellings.view(np.uint8).reshape(-1, SPELLING_BYTES)
        return Words(np.array(starts), np.array(tokens, TOKEN), lexicon)
