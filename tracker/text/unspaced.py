"""Putting spaces between the words of Chinese, Japanese, Thai, Lao, Khmer and Burmese."""

import re
from itertools import groupby

from tracker.text.languages import stop_words

_LETTERS = (
    "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
    "\u3005\u3041-\u309f\u30a1-\u30fa\u30fc\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"  # Han
)
# ICU's time grows faster than a run's length, and real sentences are short.
_RUN = re.compile(f"[{_LETTERS}]{{1,1000}}")
_GRAMMAR = re.compile("[\u3041-\u309f]{1,3}|[\u0e01-\u0edf]")  # endings in hiragana, and stray letters
_KANA = re.compile("[\u3041-\u30fc]")
_KATAKANA = re.compile("[\u30a1-\u30fc]")


def with_spaces(text: str) -> str:
    """The commas keep these words from being taken for a phrase, which would be shown with a space."""
    return _RUN.sub(_words_of, text)


def _words_of(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    if run.string[run.start() - 1 : run.start()] == "@":
        return run[0]  # a handle
    words = [""]
    for kind, group in groupby(WordBreaker(run[0], "und"), _fragment_kind):
        parts = list(group)
        if kind is None:
            words += [word for word in parts if not _GRAMMAR.fullmatch(word)]
        elif kind == "katakana" or len(parts) > 1 or len(run[0]) == 1 or _KANA.search(run[0]):
            words.append("".join(parts))  # a character left over in Chinese says little alone
    return ", ".join([*words, ""])


def _fragment_kind(word: str) -> str | None:
    """A loanword or a name that the dictionary lacks comes out in fragments, which belong together."""
    if _KATAKANA.match(word):
        return "katakana"
    return "han" if len(word) == 1 and word >= "\u3400" and word not in stop_words().group_of else None
