"""How each text wrote its words, so that a topic can be spelt as its own texts spell it.

A word keeps its latest forms, one after another, each as two bytes of its mark, its length and its letters. A text
keeps a sample of its opening: a 32-bit number for each token, with the marks of its word and its form, and two flags.
"""

import numpy as np

from tracker.compiled import Array, Record, step

FORM_BYTES = 87
SAMPLE_TOKENS = 32
JOINED, TELLING = 2, 1  # to the token before; its letter case means something
HEAD = 3  # bytes


@step
def word_mark(key: np.uint64) -> int:
    return int(np.int64(key >> np.uint64(48)))


@step
def form_mark(form: np.uint64) -> int:
    return int(np.int64(form >> np.uint64(50)))


@step
def sample_of(entry: Record, joined: bool, telling: bool) -> int:
    return word_mark(entry.word) << 16 | form_mark(entry.form) << 2 | JOINED * joined | TELLING * telling


@step
def marks_in(sample: int) -> tuple[int, int]:
    """Of the word and of the form."""
    return sample >> 16, sample >> 2 & 0x3FFF


@step
def find_form(forms: Array, mark: int) -> tuple[int, int]:
    """Where the letters of a form begin, and how many they are: 0 if it is not there."""
    at = 0
    while at + HEAD <= len(forms) and at + HEAD + int(forms[at + 2]) <= len(forms):
        if int(forms[at]) << 8 | int(forms[at + 1]) == mark:
            return at + HEAD, int(forms[at + 2])
        at += HEAD + int(forms[at + 2])
    return 0, 0


@step
def note_form(spelling: Record, entry: Record) -> None:
    """The oldest forms make room for it."""
    forms, used, mark, length = spelling.forms, int(spelling.form_bytes), form_mark(entry.form), int(entry.length)
    if find_form(forms[:used], mark)[1]:
        return
    dropped = 0
    while dropped + HEAD <= used and used - dropped + HEAD + length > FORM_BYTES:
        dropped += HEAD + int(forms[dropped + 2])
    used = max(used - dropped, 0)
    for i in range(used if dropped else 0):
        forms[i] = forms[i + dropped]
    forms[used], forms[used + 1], forms[used + 2] = mark >> 8, mark & 0xFF, length
    for i in range(length):
        forms[used + HEAD + i] = entry.spelling[i]
    spelling.form_bytes = used + HEAD + length
