"""The words inside a chunk of text between spaces, and what the spellings of one word share."""

import html
import re
import unicodedata

import regex

GAP = ""  # stands for whatever parts two words more than a space or a hyphen does
LONGEST_CODE = 5  # digits of a bare number

_WORD_RULES = r"""
    (?P<address>(?i:[a-z]{2,9}://|www\.)[!-~]*+ | [a-z][-\w]{0,60}+(?:\.[a-z]{2,20}+){1,5}/[!-~]*+
        | (?:[-+.*\w]{1,64}+)?@[-.*\w]++)
  | (?P<id>(?=[:a-fA-F]{0,9}\d)[\da-fA-F]{1,4}+(?:::?[\da-fA-F]{1,4}+){2,}+(?!PART))  # of a machine
  | (?P<initials>(?:LETTER\.){1,9}LETTER(?!PART)\.?)
  | (?P<number>[vV]?\d++(?:[.,]\d++)++(?!PART) | \d++(?:[.,]\d++)++PART*+)
  | (?P<whole>LETTER{1,4}&LETTER{1,3}(?!PART) | LETTER(?:\+\+|\#)(?!PART)
        | (?<=[=:])(?<!\d:)[0-9]{2,5}+(?!PART|[-:%]))  # status=503
  | (?P<words>\#?PART++(?:(?:_++|'|-(?!\d++[.,]\d|LETTER\.LETTER))PART++)*+)
    (?:\.(?i:com|org|net)(?!PART))?
    (?:(?<=[A-Z]):[a-zäö]{1,5}(?!PART))?  # the endings of Finnish and Swedish acronyms: EU:ssa
  | (?P<link>[-\s])
  | (?s:.)
"""
_ASCII_WORDS = re.compile(_WORD_RULES.replace("LETTER", "[A-Za-z]").replace("PART", "[A-Za-z0-9]"), re.VERBOSE)
# Only the slower `regex` knows combining marks, which are part of a word.
_ANY_WORDS = regex.compile(
    _WORD_RULES.replace("LETTER", r"\p{L}").replace("PART", r"[\p{L}\p{M}\p{Nd}\u200c]"), regex.VERBOSE
)
_INVISIBLE = re.compile("[\u00ad\u200d\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\u0640\u064b-\u0652]")
_PILED_MARKS = regex.compile(r"\p{M}{30,}")  # normalising sorts them, in quadratic time
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|(?:da|de|ne|su|a)ll|un)'(?=[aeiouyhàâéèêîô])", re.IGNORECASE)
_CLITICS = ("s", "d", "m", "ll", "re", "ve")
_VERSION = re.compile(r"\d{1,3}\.\d\d?\.(?!(?:19|20)\d\d$)\d{1,5}|\d\d?\.\d\.\d{4,5}\.\d{1,5}")
_QUANTITY = re.compile(
    r"\d+(?:st|nd|rd|th|s|[ap]m|h|hrs?|mins?|y|yrs?|k|m[ml]?n?|bl?n|b|[kcm]m|[km]g|lbs?|ft|mph|kph|[kmgt][bw]|pct|x|p|c)"
    r"|\d+[hx]\d+",
    re.IGNORECASE,
)
_CODE = re.compile(r"0x[\da-f]{1,16}|kb\d{6,7}|cve-.*", re.IGNORECASE)
_ID = re.compile(r".*?\d{6}|[\da-f]{6,}$|(?=.{8})\D*(?:\d+\D+){2}\d|(?=.{20})[^_]*$", re.IGNORECASE)
_NUMBERED = re.compile(r"\#?(?:[a-z]{2,8}-(?:\d+-)?\d{5,}|cve-\d+-\d+)", re.IGNORECASE)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_HEX = re.compile(r"[\da-f]{4,}", re.IGNORECASE)
_JUMBLE = re.compile(r"(?=.{4})(?:.*\d\D+\d|.*\D\d+\D)")  # letters and digits in turns
_BARE_NUMBER = re.compile(rf"[0-9]{{2,{LONGEST_CODE}}}")
_MODEL_NUMBER = re.compile(r"\d{1,3}[a-z]?(?:'?s)?")
_PARTICLES = {particle + s for particle in ("on", "in", "up", "out", "off", "down", "over", "back") for s in ("", "s")}
_PREFIXES = {"re", "co", "de", "wi", "hi", "pre", "sci"}
_FIRST_SPECIAL_SCRIPT = "\u0590"  # Latin, Greek, Cyrillic and Armenian letters come before it
_DIGIT = re.compile(r"\d")
_NO_PART_OF_KEY = re.compile(r"[-'\u0307\u200c.](?<!\d\.)")
_NOT_NAMES = ("am", "pm", "eg", "ie")
_KOREAN_PARTICLE = regex.compile(r"(?<=\p{Hangul}{2})(?:에서는|으로|에서|에게|까지|부터|[은는이가을를의에와과도로])$")


def spellings_in(chunk: str) -> list[str]:
    """A chunk's words as people wrote them, with a `GAP` for anything else."""
    if chunk.isalpha() and (chunk.isascii() or max(chunk) < _FIRST_SPECIAL_SCRIPT):
        return [chunk]
    if _BARE_NUMBER.fullmatch(chunk):
        return [chunk]
    if "&" in chunk:
        chunk = html.unescape(chunk).replace("’", "'")
    if not (plain := chunk.isascii()):
        chunk = _INVISIBLE.sub("", unicodedata.normalize("NFC", _PILED_MARKS.sub("", chunk)))
    elif chunk.replace("-", "").isalnum():
        return _hyphenated(chunk)
    found: list[str] = []
    for match in (_ASCII_WORDS if plain else _ANY_WORDS).finditer(chunk):
        kind, written = match.lastgroup, match[0]
        if kind == "words":
            found += _hyphenated(match["words"])
        elif kind == "whole":
            found.append(written)
        elif kind == "initials" and written.replace(".", "").lower() not in _NOT_NAMES:
            found.append(written.rstrip(".") + ".")
        elif kind == "number" and _VERSION.fullmatch(version := written.lstrip("vV")):
            found.append(version)
        elif kind != "link" and (not found or found[-1]):
            found.append(GAP)
    return found


def _hyphenated(compound: str) -> list[str]:
    """Add-ons, e-mail and COVID-19 are one word each. Russia-Ukraine and Ebola-hit are two."""
    if "-" not in compound:
        return [_word(compound)]
    head, _, tail = compound.partition("-")
    if compound.isascii() and head.isalpha() and tail.isalpha():  # most are like this
        return [compound] if _binds(head, [tail]) else [head, tail]
    if _NUMBERED.fullmatch(compound):
        return [compound if _CODE.fullmatch(compound) else GAP]
    parts, words = _without_id(_UUID.sub("", compound).split("-")), []
    parts.reverse()
    while parts:
        head = parts.pop()
        if parts and parts[-1] and head[-1:].isalpha() and _binds(head, parts):
            head += "-" + parts.pop()
        words.append(head if head.isalpha() and head.isascii() else _word(head))
    return words


def _without_id(parts: list[str]) -> list[str]:
    """Alone, the pieces of web-7d9f8b6c5d-x2k4p or X7K2-9QPL-4M2T might pass for codes."""
    mixed = [part for part in parts if not part.isalpha() and not part.isdecimal() and _DIGIT.search(part)]
    if sum(bool(_JUMBLE.match(part) or _HEX.fullmatch(part)) for part in mixed) < 2 and not any(map(_ID.match, mixed)):
        return parts
    first = next(index for index, part in enumerate(parts) if _DIGIT.search(part))
    return [*parts[:first], GAP]


def _binds(head: str, later: list[str]) -> bool:
    """Whether a compound's part forms one word with the next. `later` is in reverse."""
    tail = later[-1].lower()
    if tail[:1].isdecimal():
        return _MODEL_NUMBER.fullmatch(tail) is not None and not (len(later) > 1 and later[-2][:1].isdecimal())
    if tail in _PARTICLES:
        return len(later) == 1 or later[-2] not in ("the", "of", "a", "to", "law")
    return len(tail) > 1 and (len(head) == 1 or head.lower() in _PREFIXES)


def _word(word: str) -> str:
    if "'" in word:
        word = _without_clitics(word)
    bare = word.lstrip("#")
    if not bare or bare.isdecimal() or (not bare.isalpha() and _DIGIT.search(bare) and _is_noise(bare)):
        return GAP
    if bare.isascii():
        return word
    return GAP if unicodedata.category(bare[0]) == "Mn" else _KOREAN_PARTICLE.sub("", word)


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


def keys_of(spellings: list[str]) -> list[str]:
    """Letter case, width, hyphens, dots and a hashtag's sign don't tell words apart."""
    joined = unicodedata.normalize("NFKC", "\0".join(spellings))
    joined = _NO_PART_OF_KEY.sub("", joined.casefold().replace("\0#", "\0").removeprefix("#"))
    return joined.split("\0") if spellings else []
