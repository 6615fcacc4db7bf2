"""The vocabulary. Words keep their slots and their keys."""

import numpy as np

from tracker.compiled import Array
from tracker.storage.format1.past import Past
from tracker.storage.format1.released import Released, in_use, spelt

_LATELY_TEXTS = 300


def word_columns(old: Released, past: Past) -> dict[str, Array]:
    words, spellings = old.words, old.arrays["spellings"][: len(old.words)]
    is_secret = np.zeros(len(words), bool)
    if past.secrets:
        is_secret[:] = [past.is_secret(spelt(each)) for each in spellings]
    lengths = spellings["length"] * ~is_secret
    # That version followed the latest rate only of a word's prominent uses.
    lately = words["lately"] * np.exp(-np.clip((words["last_seen"] - words["last_prominent"]) / _LATELY_TEXTS, 0, 20))
    lately += words["last_seen"] > words["last_prominent"]
    return {
        **{f"words.{name}": words[name] for name in ("key", "last_seen", "texts", "cased", "capitals", "admitted")},
        "words.uses": words["count"],
        "words.lately": lately,
        "words.crowd": words["texts"] * _LATELY_TEXTS / max(old.stream["texts"], _LATELY_TEXTS),  # as by chance
        "words.gap": old.stream["texts"] / np.maximum(words["texts"], 1),
        "words.other_texts": words["texts"] > 1,
        "words.other_authors": words["texts"] > 1,
        "words.ignored": words["ignored"] | is_secret,
        "spellings.votes": words["votes"],
        "spellings.form": words["form"] * ~is_secret,
        "spellings.length": lengths,
        "spellings.letters": in_use(spellings["letters"], lengths),
    }
