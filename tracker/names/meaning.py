"""What the words near the name are about, so that "sprinter" and "Olympics" count as alike.

The vectors are WordLlama's, for pieces of words. Only its two data files are read.
"""

from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import chain

import msgspec
import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from tracker.compiled import Array
from tracker.names.terms import IN_TITLE, NEAR_NAME, NEAR_SURNAME, NEARNESS, Terms
from tracker.names.words import DocumentWords

DIMENSIONS = 128  # the vectors are trained to stay useful when cut short
_NEAR = 0.6  # within about 45 words
_WORD_START = "▁"
_LONGEST_PIECE = 16


def meanings(terms: Terms, words: DocumentWords, forms: list[str]) -> Array:
    """A unit vector per document, or zeros."""
    cues, documents = terms.cues, terms.table.documents
    weights = (cues[NEAR_NAME] > _NEAR) * np.sqrt(np.expm1(cues[NEARNESS])) + cues[IN_TITLE] / 2
    # A document that lacks the full name has the words near the surname to go by.
    weights += (cues[NEAR_NAME] < 0.05) * (cues[NEAR_SURNAME] > _NEAR) * cues[NEAR_SURNAME] / 8
    rows = np.flatnonzero((weights > 0) & (terms.first == terms.last) & (terms.first >= 0))
    used, form = np.unique(words.form[terms.first[rows]], return_inverse=True)
    pieces = [_pieces(forms[each]) for each in used.tolist()]
    bounds = np.cumsum([0, *map(len, pieces)])
    vectors = _table()[1]
    flat = np.fromiter(chain.from_iterable(pieces), np.int64, bounds[-1])
    of_forms = csr_array((np.ones(len(flat), np.float32), flat, bounds), (len(used), len(vectors))) @ vectors
    # A column per row keeps the sums in the table's order, which the analyser's caches don't touch.
    by_document = csr_array((weights[rows], (documents[rows], np.arange(len(rows)))), (terms.table.size, len(rows)))
    return unit(by_document @ of_forms[form])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


@lru_cache(200_000)
def _pieces(word: str) -> tuple[int, ...]:
    """The longest known piece, again and again. In other scripts the pieces are letters, which mean nothing."""
    known, pieces = _table()[0], []
    rest = _WORD_START + word if word.isascii() else ""
    while rest:
        end = min(len(rest), _LONGEST_PIECE)
        while end > 1 and rest[:end] not in known:
            end -= 1
        if rest[:end] in known:
            pieces.append(known[rest[:end]])
        rest = rest[end:]
    return tuple(pieces)


@cache
def _table() -> tuple[dict[str, int], Array]:
    """Each lower-case piece's row, and the vectors."""
    package = distribution("wordllama")
    tokenizer = package.locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json").read_bytes()
    pieces = msgspec.json.decode(tokenizer)["model"]["vocab"]
    vectors = load_file(str(package.locate_file("wordllama/weights/l2_supercat_256.safetensors")))["embedding.weight"]
    rows = {piece.lower(): row for piece, row in reversed(pieces.items())} | pieces
    return rows, vectors[:, :DIMENSIONS].astype(np.float32)
