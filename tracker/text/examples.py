"""Example texts, which travel into events, pages and stored state."""

import re

from tracker.config.text import TextConfig
from tracker.records import Example, Text
from tracker.text.boilerplate import message_lines

_NAME_PART = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]"  # Thai and CJK run into an address without a space
_EMAIL = re.compile(rf"(?:{_NAME_PART}|[-+.%']){{1,64}}+@(?:(?:{_NAME_PART}|-){{1,63}}+\.){{1,8}}{_NAME_PART}{{2,24}}")
SEPARATORS = " .()/-\u00a0\u202f‐‑–"
_DIGIT = "[0-9٠-٩۰-۹०-९๐-๙０-９]"
_DIGIT_GROUPS = re.compile(rf"{_DIGIT}(?:[{re.escape(SEPARATORS)}]{{0,3}}{_DIGIT}){{6,}}+")
_HARMLESS = re.compile(
    r"""(?:
        (?: \d{4}[-/.][01]?\d[-/.][0-3]?\d | (?:[0-2]?\d[-/.]|3[01][-/.]){2}(?:19|20)?\d\d   # dates
          | (?:19|20)\d\d(?:[-–/](?:19|20)?\d\d)? | 1\d{3}\ ?–\ ?(?:1\d|20)\d\d           # years
          | \d{1,2}(?:[ .]\d{3})*[ .]000 | \d{1,6}\.\d{1,2}(?:\.\d)? | \d{1,2}\.\d\.\d{4,5}\.\d+  # amounts, versions
        )(?!\d)(?:[-– ()/]+|\.\ |$)
      ){1,4}(?:\d{1,2})?""",
    re.VERBOSE,
)
_CODE_PREFIX = re.compile(r"(?:[0*]x[\da-f*]*|KB|CVE-|[$€£])$", re.IGNORECASE)
_WORD_END, _WORD_START = re.compile(r"[A-Za-z]-?$"), re.compile("[A-Za-z]")
_HASH = re.compile(r"[\da-f*]{8}(?:-[\da-f*]{4}){3}-[\da-f*]{12}|[\da-f*]{32,}", re.IGNORECASE)
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_ASCII_SEPARATORS = SEPARATORS.encode("ascii", "ignore")
_MARGIN = 100  # characters read past the cut, so that a number on it is seen whole
_MAIL_LENGTH = 10_000  # a mail's headers come first


def mask(text: str) -> str:
    """Stars out e-mail addresses, phone numbers and card numbers. Masking again changes nothing."""
    if "@" in text:
        text = _EMAIL.sub("***@***", text)
    if text.isascii() and b"0000000" not in text.encode().translate(_AS_ZEROS, _ASCII_SEPARATORS):
        return text
    return _DIGIT_GROUPS.sub(_mask_number, text)


def _mask_number(number: re.Match[str]) -> str:
    return number[0] if _is_harmless(number) else re.sub(_DIGIT, "*", number[0])


def _is_harmless(number: re.Match[str]) -> bool:
    text, (start, end) = number.string, number.span()
    before = text[max(start - 18, 0) : start]
    if before.endswith("+"):
        return False
    if _HARMLESS.fullmatch(number[0]) or _CODE_PREFIX.search(before):
        return True
    if not (_WORD_END.search(before) or _WORD_START.match(text, end)):
        return False
    # Digits that touch a word are part of a code, unless there are enough for a phone number with its area.
    in_hash = any(each.start() <= start and end <= each.end() for each in _HASH.finditer(text, start - 64, end + 64))
    return in_hash or sum(map(str.isdecimal, number[0])) < 9


def example(text: Text, config: TextConfig) -> Example:
    if config.examples == "ids":
        return Example(text.id)
    length, hide = config.example_length, mask if config.examples == "masked" else str
    # Masking comes first, so that a masked text gives the same example. An address changes the length.
    written = hidden = hide(text.text)[:_MAIL_LENGTH] if "@" in text.text else hide(text.text[: 2 * length + _MARGIN])
    if "\n" in written:
        written = " ".join(message_lines(written))
    written = " ".join(written.lstrip()[: length + _MARGIN].split())
    if written != hidden:
        written = hide(written)  # joining lines may complete a number
    if len(written) > length:
        whole_words = written[:length].rpartition(" ")[0]
        written = (whole_words if len(whole_words) > length // 2 else written[: length - 1]) + "…"
    return Example(text.id, written)
