"""The words inside a chunk of text between spaces, and what the spellings of one word share."""

import html
import re
import unicodedata
from collections.abc import Iterator

import regex

GAP = ""  # stands for whatever parts two words more than a space or a hyphen does

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD_RULES = r"""
    (?P<address>(?i:[a-z]{2,9}://|www\.)[!-~]*+ | [a-z][-\w]{0,60}+(?:\.[a-z]{2,20}+){1,5}/[!-~]*+
        | (?:[-+.*\w]{1,64}+)?@[-.*\w]++)
  | (?P<unspaced>UNSPACED++)
  | (?P<initials>(?:LETTER\.){1,9}LETTER(?!PART)\.?)
  | (?P<number>[vV]?\d++(?:[.,]\d++)++(?!PART) | \d++(?:[.,]\d++)++PART*+)
  | (?P<word>\#?(?:
        (?i:cve-\d{4}-\d++)
      | (?:LETTER|(?i:re|co|de|wi|hi|pre|sci))-LETTER{2}PART*+
      | LETTER++-(?i:ons?|ins?|ups?|outs?|offs?|downs?|overs?|backs?)(?!PART|-(?i:the|of|a|to|law)\b)
      | LETTER++-\d{1,3}LETTER?(?!PART|[-.,]\d)
      | LETTER{1,4}&LETTER{1,3}(?!PART)
      | LETTER(?:\+\+|\#)(?!PART)
      | PART++(?:_++PART++)*+
    )(?:'LETTER++)*+)
    (?:\.(?i:com|org|net)(?!PART))?
    (?:(?<=[A-Z]):[a-zäö]{1,5}(?!PART))?  # the endings of Finnish and Swedish acronyms: EU:ssa
  | (?P<link>[-\s])
  | (?s:.)
"""
_ASCII_WORDS = re.compile(
    _WORD_RULES.replace("UNSPACED", "[^\\0-\\x7f]").replace("LETTER", "[A-Za-z]").replace("PART", "[A-Za-z0-9]"),
    re.VERBOSE | re.ASCII,
)
_ANY_WORDS = regex.compile(
    _WORD_RULES.replace(r"\w", rf"[\w--{_UNSPACED}]")
    .replace("UNSPACED", _UNSPACED)
    .replace("LETTER", rf"[\p{{L}}--{_UNSPACED}]")
    .replace("PART", rf"[[\p{{L}}\p{{M}}\p{{Nd}}\u200c]--{_UNSPACED}]"),
    regex.VERBOSE | regex.VERSION1,
)
_INVISIBLE = re.compile("[\u00ad\u200d\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\u0640\u064b-\u0652]")
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|(?:da|de|ne|su|a)ll|un)'(?=[aeiouyhàâéèêîô])", re.IGNORECASE)
_CLITICS = ("s", "d", "m", "ll", "re", "ve")
_VERSION = re.compile(r"\d{1,3}\.\d\d?\.(?!(?:19|20)\d\d$)\d{1,5}|\d\d?\.\d\.\d{4,5}\.\d{1,5}")
_QUANTITY = re.compile(
    r"\d+(?:st|nd|rd|th|s|[ap]m|h|hrs?|mins?|y|yrs?|k|m[ml]?n?|bl?n|b|[kcm]m|[km]g|lbs?|ft|mph|kph|[kmgt][bw]|pct|x|p|c)"
    r"|\d+[hx]\d+",
    re.IGNORECASE,
)
_CODE = re.compile(r"0x[\da-f]{1,16}|kb\d{6,7}|cve-.*", re.IGNORECASE)
_ID = re.compile(r".*?\d{6}|[\da-f]{8,}$|(?=.{8})\D*(?:\d+\D+){2}\d|(?=.{20})[^_]*$", re.IGNORECASE)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b[a-z]{2,8}-\d{5,}\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_NO_PART_OF_KEY = re.compile(r"[-'\u0307\u200c.](?<!\d\.)")
_NOT_NAMES = ("am", "pm", "eg", "ie")
_KANA_ENDING = regex.compile(r"\p{Hiragana}{1,3}|\p{Thai}\p{M}*")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_KOREAN_PARTICLE = regex.compile(r"(?<=\p{Hangul}{2})(?:에서는|으로|에서|에게|까지|부터|[은는이가을를의에와과도로])$")


def spellings_in(chunk: str) -> list[str]:
    """A chunk's words as people wrote them, with a `GAP` for anything else."""
    if "&" in chunk:
        chunk = html.unescape(chunk).replace("’", "'")
    if plain := chunk.isascii():
        parts = chunk.split("-")
        if all(len(part) > 5 and part.isalpha() for part in parts):
            return parts
    else:
        chunk = _INVISIBLE.sub("", unicodedata.normalize("NFC", chunk))
    if len(chunk) > 7 and "-" in chunk:
        chunk = _UUID.sub("0", chunk)
    found: list[str] = []
    for match in (_ASCII_WORDS if plain else _ANY_WORDS).finditer(chunk):
        if (kind := match.lastgroup) == "word":
            spelling = _word(match["word"])
        elif kind == "link":
            continue
        elif kind == "unspaced":
            found += _dictionary_words(match[0])
            continue
        elif kind == "initials":
            spelling = GAP if match[0].replace(".", "").lower() in _NOT_NAMES else match[0].rstrip(".") + "."
        else:
            spelling = match[0].lstrip("vV") if kind == "number" and _VERSION.fullmatch(match[0].lstrip("vV")) else GAP
        if spelling or not found or found[-1]:
            found.append(spelling)
    return found


def _word(word: str) -> str:
    if not word.isalpha():
        if "'" in word:
            word = _without_clitics(word)
        if word.lstrip("#").isdecimal() or (_DIGIT.search(word) and _is_noise(word.lstrip("#"))):
            return GAP
    if word.isascii():
        return word
    return _KOREAN_PARTICLE.sub("", word) if unicodedata.category(word.lstrip("#")[0]) != "Mn" else GAP


def _without_clitics(word: str) -> str:
    if elision := _ELISION.match(word):
        word = word[elision.end() :]
    head, _, tail = word.partition("'")
    if tail.lower() == "t":
        return "not"
    # A longer ending on a long name is Turkish: Ankara'dan.
    return head if tail.lower() in _CLITICS or len(head) > 3 else word.removesuffix("'s")


def _is_noise(word: str) -> bool:
    """Of a word with digits: a quantity, an id or a hash, as against MH17 or 0x80070005."""
    return word != "3M" and not _CODE.fullmatch(word) and bool(_QUANTITY.fullmatch(word) or _ID.match(word))


def _dictionary_words(run: str) -> Iterator[str]:
    """Chinese, Japanese and Thai have no spaces. The gaps keep keywords from gaining any."""
    from icu4py.breakers import WordBreaker

    loanword = ""
    # ICU's time grows faster than the run, and real sentences are short.
    for word in (word for start in range(0, len(run), 1000) for word in WordBreaker(run[start : start + 1000], "und")):
        if _KATAKANA.fullmatch(word):
            loanword += word
            continue
        if loanword:
            yield from (loanword, GAP)
        loanword = ""
        if not _KANA_ENDING.fullmatch(word):
            yield from (word, GAP)
    yield from (loanword, GAP)


def keys_of(spellings: list[str]) -> list[str]:
    """Letter case, width, hyphens, dots and a hashtag's sign don't tell words apart."""
    joined = "\0".join(spellings)
    if not joined.isascii():
        joined = "\0".join(word if word.isascii() else unicodedata.normalize("NFKC", word) for word in spellings)
    joined = _NO_PART_OF_KEY.sub("", joined.casefold().replace("\0#", "\0").removeprefix("#"))
    return joined.split("\0") if spellings else []
