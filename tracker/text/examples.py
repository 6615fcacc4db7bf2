"""Example texts, which travel into events, pages and stored state."""

import re

from tracker.config.text import TextConfig
from tracker.records import Example, Text
from tracker.text.boilerplate import message_lines

_NAME_PART = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]"  # Thai and CJK run into an address without a space
_EMAIL = re.compile(rf"(?:{_NAME_PART}|[-+.%']){{1,64}}+@(?:(?:{_NAME_PART}|-){{1,63}}+\.){{1,8}}{_NAME_PART}{{2,24}}")
_SEPARATORS = " .()/-\u00a0\u202f‐‑–"
_DIGIT_GROUPS = re.compile(rf"\d(?:[{re.escape(_SEPARATORS)}]{{0,3}}\d){{6,}}+")
_HARMLESS = re.compile(
    r"""(?:
        (?: \d{4}[-/.][01]?\d[-/.][0-3]?\d | [0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)?\d\d   # dates
          | (?:19|20)\d\d(?:[-/](?:19|20)?\d\d)?                                       # years
          | \d{1,2}(?:[ .]\d{3})*[ .]000 | \d{1,6}\.\d{1,2}(?:\.\d)? | \d{1,2}\.\d\.\d{4,5}\.\d+  # amounts, versions
        )(?!\d)(?:[- ()/]+|\.\ |$)
      ){1,4}(?:\d{1,2})?""",
    re.VERBOSE,
)
_CODE_PREFIX = re.compile(r"(?:\b0x[\da-f]*|\bKB|\bCVE-|[$€£])$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_ASCII_SEPARATORS = _SEPARATORS.encode("ascii", "ignore")
_MARGIN = 400  # characters read past the cut, so that an address on it is seen whole


def mask(text: str) -> str:
    """Stars out e-mail addresses, phone numbers and card numbers. None of them is a word, so analysis is the same."""
    if "@" in text:
        text = _EMAIL.sub("***@***", text)
    if text.isascii() and b"0000000" not in text.encode().translate(_AS_ZEROS, _ASCII_SEPARATORS):
        return text
    return _DIGIT_GROUPS.sub(_mask_number, text)


def _mask_number(number: re.Match[str]) -> str:
    before = number.string[max(number.start() - 18, 0) : number.start()]
    if not before.endswith("+") and (_HARMLESS.fullmatch(number[0]) or _CODE_PREFIX.search(before)):
        return number[0]
    return _DIGIT.sub("*", number[0])


def example(text: Text, config: TextConfig) -> Example:
    if config.examples == "ids":
        return Example(text.id)
    written, length = text.text, config.example_length
    if "\n" in written:
        written = " ".join(message_lines(written[: 20 * (length + _MARGIN)]))
    written = " ".join(written.lstrip()[: length + _MARGIN].split())
    if config.examples == "masked":
        written = mask(written)
    if len(written) > length:
        whole_words = written[:length].rpartition(" ")[0]
        written = (whole_words if len(whole_words) > length // 2 else written[: length - 1]) + "…"
    return Example(text.id, written)
