"""Each language's stop words and stemmer."""

import re
import unicodedata
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np
import Stemmer

from tracker.compiled import Array
from tracker.compiled.layout import flag, record
from tracker.config.text import stop_word_files
from tracker.text.common import BEFORE_CODES, COMMON_WORDS, UNITS
from tracker.text.peoples import PLACE_OF
from tracker.text.spelling import GAP, keys_of

# These inflect so much that a text needs their stemmer even when nobody named the language. Elsewhere, a guessed
# stemmer would do more harm, by giving one name different stems in different texts, than good.
INFLECTED = ("fi", "et", "hu", "tr", "cs", "pl", "lt", "eu")

# Lists that are too short, or too seldom right, to guess a language from.
_NAMED_ONLY = ("dsb", "ga", "gd", "grc", "hsb", "ht", "kmr", "la", "lb", "lg", "lij", "sa", "tn", "yo")

_SCRIPT_LANGUAGES = {
    "CYRILLIC": ("ru", "uk", "bg", "sr", "mk", "ky", "tt"),
    "ARABIC": ("ar", "fa", "ur"),
    "DEVANAGARI": ("hi", "ne", "mr", "sa"),
    "GREEK": ("el", "grc"),
    "TAMIL": ("ta",),
    "ARMENIAN": ("hy",),
}
_SCRIPTS = {code: script for script, codes in _SCRIPT_LANGUAGES.items() for code in codes}
_SNOWBALL_CODES = {"nb": "no"}
_FIRST_GREEK = "\u0370"

# Short texts in those languages may have no stop word, so letters and endings typical of them get a vote too.
_TELLTALE_LETTERS = re.compile(
    r"(?P<fi>ää|öö|äi|öi|äy|öy|yö|ä$)|(?P<hu>[őű])|(?P<tr>[ğı])|(?P<cs>[řěů])|(?P<pl>[łńśź])|(?P<lt>[ėįų])"
)
_FINNISH_ENDINGS = {"ssa", "sta", "lla", "lta", "ksi", "nen", "iin", "aan", "oon", "uun", "taa", "tuu", "kin", "nut"}

_MORE_ENGLISH = """
said says mr mrs ms rt pls plz thx dont doesnt didnt cant wont isnt im ive hi hello dear thanks thank http https htt www
january february april june july august september october november december
"""

# English words that other lists hold. They are no sign of another language.
_LOOK_ALIKES = """
ad akin ale allen alt ant ante arm art asia asian ate aura bad bald bag ban bar bare bat bay ben bent bet bin biz bland
bra car care cat cent certain circa cite co com come comment conform consigned cum dan dare dell den dice die dies
different dig dine dire diverse dock dog door dot dove duke embargo encore end etc eventual exact face fan fare fast
favor fin final fine fins fire folk font gang gene god gross gusto gut halo hat hay hit hop hue ii iii ill inc
inclusive ion jam jim jose kim kong lag land lap later like link lite local logo lot male man mare mat mayor mega men
mere met min mind mint mod mode multi nato net nice noon nova ok ons opt ore pan par pat pet pic pie plus pole possible
pot pour premier press primer pro prof pure quasi quest relative sale salvo sang sap save sea sean sedan seize sense
sent sept sex sim solo son sons spate state stop store sub sue suit tag tale tam tame tan taps tempo tenant tend tens
tie ties tim tin toe tom ton tone tons total tout tyre usa vain van vet visa visas want war zen zero drug email
air anti drop era eu ex falls far gun interim io mac non ny post pre sum super tap till
"""
_MARKS = {"look_alike": _LOOK_ALIKES, "before_code": BEFORE_CODES, "unit": UNITS}


class StopWords:
    """Every list at once. Words that the same languages list share a group; group 0 is in no list."""

    def __init__(self) -> None:
        self.codes = list(stop_word_files())
        self.guessable = [code for code in self.codes if code not in _NAMED_ONLY]
        # A word has a bit for each language that lists it, one for each in which it is kept, and one for each mark.
        languages, listed_by = len(self.codes), dict[str, int]()
        lists = {2 * languages + index: words.split() for index, words in enumerate(_MARKS.values())}
        for index, (code, path) in enumerate(stop_word_files().items()):
            lists[index] = [*_listed(path), *(_MORE_ENGLISH.split() if code == "en" else [])]
            lists[languages + index] = COMMON_WORDS.get(code, "").split()
        for index, words in lists.items():
            for key in keys_of(words):
                listed_by[key] = listed_by.get(key, 0) | 1 << index
        listed_by.pop(GAP, None)  # some lists hold a lone hyphen, whose key is empty too
        groups = {0: 0}
        self.group_of = {key: groups.setdefault(bits, len(groups)) for key, bits in listed_by.items()}
        # After those come the groups of the words that only look like one language's.
        self._telltale = {code: group for group, code in enumerate(INFLECTED, len(groups))}
        rows = [*groups, *(1 << self.codes.index(code) for code in INFLECTED)]
        packed = np.frombuffer(b"".join(bits.to_bytes(32, "little") for bits in rows), np.uint8).reshape(-1, 32)
        table = np.unpackbits(packed, axis=1, bitorder="little").astype(bool)
        self.lists = np.ascontiguousarray(table[:, :languages])  # group × language
        self.without_common = self.lists & ~table[:, languages : 2 * languages]
        self._marks = table[:, 2 * languages :]

    def group_kinds(self, home: str, dropped: Array) -> Array:
        """`dropped` is one of the two tables of lists."""
        kinds = np.zeros(
            len(self.lists), record(**dict.fromkeys(["listed", "at_home", "common", "votes", *_MARKS], flag))
        )
        for index, name in enumerate(_MARKS):
            kinds[name] = self._marks[:, index]
        kinds["listed"][: -len(INFLECTED)] = self.lists[: -len(INFLECTED)].any(axis=1)
        kinds["at_home"] = kinds["listed"] & dropped[:, self.codes.index(home)]
        kinds["common"] = kinds["listed"] & self.lists[:, self.codes.index(home)] & ~kinds["at_home"]
        kinds["votes"] = self.lists.any(axis=1) & ~kinds["look_alike"]
        return kinds

    def groups(self, keys: list[str]) -> Array:
        listed, guessed = self.group_of.get, self._guessed_group
        return np.array([listed(key) or guessed(key) for key in keys], np.int16)

    def _guessed_group(self, key: str) -> int:
        if not key.isascii() and (letters := _TELLTALE_LETTERS.search(key)):
            return self._telltale[str(letters.lastgroup)]
        return self._telltale["fi"] if len(key) > 6 and key[-3:] in _FINNISH_ENDINGS else 0


@cache
def stop_words() -> StopWords:
    return StopWords()


def _listed(path: Path) -> list[str]:
    spec = spec_from_file_location("stop_words", path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    # Without its apostrophe, "d'" would be any lone letter, and "we'll" would be "well".
    return [word for word in module.STOP_WORDS if "'" not in word and "’" not in word and "." not in word]


class Stems:
    """A word is stemmed by its text's language, or by one that is written in its script."""

    def __init__(self, languages: tuple[str, ...], enabled: bool) -> None:
        self._languages, self._enabled = languages, enabled
        self._stemmers: dict[str, Stemmer.Stemmer | None] = {}

    def of(self, keys: list[str], language: str) -> list[str]:
        latin = self._for_script("LATIN", language)
        if "".join(keys).isascii():
            return self._stem(keys, latin)
        if latin == "en":
            keys = [key if key.isascii() else _unstressed(key) for key in keys]
        stems = self._stem(keys, latin)
        for index, key in enumerate(keys):
            if key >= _FIRST_GREEK and (script := _script(key[0])) != "LATIN":
                stems[index] = self._stem([key], self._for_script(script, language))[0]
        return stems

    def _for_script(self, script: str, language: str) -> str:
        for code in (language, *self._languages):
            if _SCRIPTS.get(code, "LATIN") == script:
                return code
        return _SCRIPT_LANGUAGES.get(script, ("en",))[0]

    def _stem(self, keys: list[str], language: str) -> list[str]:
        if language not in self._stemmers:
            try:
                self._stemmers[language] = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0)
            except KeyError:
                self._stemmers[language] = None
        stemmer = self._stemmers[language] if self._enabled else None
        if not stemmer:
            return keys.copy()
        stems: list[str] = stemmer.stemWords(map(PLACE_OF.get, keys, keys) if language == "en" else keys)
        return list(map(_finnish_root, keys, stems)) if language == "fi" else stems


def _finnish_root(key: str, stem: str) -> str:
    """Snowball parts Marin from Marinin and Helsinki from Helsingin. The first letters keep them together."""
    if not key.isalpha():
        return stem
    root = key[:5] if len(stem) < 5 and key.endswith(("n", "i")) and len(key) - len(stem) < 3 else stem[:6]
    return root[:4] + root[4:].rstrip("eins")


@cache
def _script(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return script if script in _SCRIPT_LANGUAGES else "LATIN"


def _unstressed(key: str) -> str:
    """English spells México as Mexico, and so do people in a hurry."""
    if len(key) < 5 or key >= _FIRST_GREEK:
        return key
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", key).replace("\u0300", "").replace("\u0301", ""))
