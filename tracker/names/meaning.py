"""What the words near the name are about, so that "sprinter" and "Olympics" count as alike.

The vectors are WordLlama's, for pieces of words. Only its two data files are read.
"""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file

from tracker.compiled import Array, kernel, step
from tracker.names.terms import IN_TITLE, NEAR_NAME, NEAR_SURNAME, NEARNESS, Terms
from tracker.names.words import DocumentWords

DIMENSIONS = 128  # the vectors are trained to stay useful when cut short
_NEAR = 0.6  # within about 45 words
_A = ord("a")
_PLAIN_PIECE = re.compile("▁?[a-z]+")
_START, _PIECE = 26, 27  # a trie's columns after the letters: the mark that starts a word, and a node's piece


def meanings_of(terms: Terms, words: DocumentWords) -> Array:
    """A unit vector per document, or zeros."""
    cues, documents = terms.cues, terms.table.documents
    weights = (cues[NEAR_NAME] > _NEAR) * np.sqrt(np.expm1(cues[NEARNESS])) + cues[IN_TITLE] / 2
    # A document that lacks the full name has the words near the surname to go by.
    weights += (cues[NEAR_NAME] < 0.05) * (cues[NEAR_SURNAME] > _NEAR) * cues[NEAR_SURNAME] / 8
    rows = np.flatnonzero((weights > 0) & (terms.first == terms.last) & (terms.first >= 0))
    sums = np.zeros((terms.table.size + 1, DIMENSIONS), np.float32)
    spellings = words.forms.view(np.uint8).reshape(len(words.forms), words.forms.itemsize)
    _add_vectors(spellings, words.form[terms.first[rows]], weights[rows], documents[rows], *_pieces(), sums)
    return unit(sums[:-1])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


@kernel
def _add_vectors(
    spellings: Array, forms: Array, weights: Array, documents: Array, trie: Array, vectors: Array, sums: Array
) -> None:
    """The last row of `sums` is spare. It holds a form's vector while rows of that form follow each other."""
    vector = sums[len(sums) - 1]
    for row, form in enumerate(forms):
        if row == 0 or form != forms[row - 1]:
            _embed(spellings[form], trie, vectors, vector)
        weight, total = weights[row], sums[documents[row]]
        for dimension in range(len(vector)):
            total[dimension] += weight * vector[dimension]


@step
def _embed(spelling: Array, trie: Array, vectors: Array, total: Array) -> None:
    """Sums the longest known pieces of a word. It ends at a character outside A to Z, where pieces mean little."""
    total.fill(0)
    start = 0
    while True:
        node, piece, end = trie[0, _START] if start == 0 else 0, 0, start
        for at in range(start, len(spelling)):
            letter = (spelling[at] | 0x20) - _A
            node = trie[node, letter] if 0 <= letter < _START else 0
            if not node:
                break
            if trie[node, _PIECE]:
                piece, end = trie[node, _PIECE], at + 1
        if not piece:
            return
        vector, start = vectors[piece], end
        for dimension in range(len(vector)):
            total[dimension] += vector[dimension]


@cache
def _pieces() -> tuple[Array, Array]:
    """A trie of the pieces, whatever their case, and their vectors."""
    package = Path(str(distribution("wordllama").locate_file("wordllama")))
    tokenizer = (package / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    written = msgspec.json.decode(tokenizer)["model"]["vocab"]
    pieces = {piece.lower(): row for piece, row in reversed(written.items())} | written
    vectors = load_file(package / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    usable = list(filter(_PLAIN_PIECE.fullmatch, pieces))
    rows = [0, *(pieces[piece] for piece in usable)]  # the trie counts pieces from 1
    return _trie(usable), vectors[rows, :DIMENSIONS].astype(np.float32)


def _trie(pieces: list[str]) -> Array:
    """A row for each node: its children, and the number of the piece that ends there, or 0."""
    nodes = sorted({piece[:end] for piece in pieces for end in range(len(piece) + 1)})
    row_of = {node: row for row, node in enumerate(nodes)}
    parents = [row_of[node[:-1]] for node in nodes[1:]]
    letters = [min(ord(node[-1]) - _A, _START) for node in nodes[1:]]
    trie = np.zeros((len(nodes), _PIECE + 1), np.uint16)
    trie[parents, letters] = np.arange(1, len(nodes))
    trie[[row_of[piece] for piece in pieces], _PIECE] = np.arange(1, len(pieces) + 1)
    return trie
