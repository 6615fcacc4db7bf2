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
    trie, vectors = _pieces()
    spellings = words.forms.view(np.uint8).reshape(len(words.forms), words.forms.itemsize)
    forms, pieces = words.form[terms.first[rows]], np.zeros(spellings.shape, np.uint16)
    sums = np.zeros((terms.table.size, DIMENSIONS), np.float32)
    _split_forms(spellings, forms, trie, pieces)
    _add_vectors(forms, weights[rows], documents[rows], pieces, vectors, sums)
    return unit(sums)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


@kernel
def _split_forms(spellings: Array, forms: Array, trie: Array, pieces: Array) -> None:
    for form in forms:
        if not pieces[form, 0]:
            _split(spellings[form], trie, pieces[form])


@step
def _split(spelling: Array, trie: Array, pieces: Array) -> None:
    """Lists the longest known pieces of a word. It ends at a character outside A to Z, where pieces mean little."""
    node, end = trie[0, _START], 0
    for count in range(len(pieces)):
        for at in range(end, len(spelling)):
            letter = (spelling[at] | 0x20) - _A
            node = trie[node, letter] if 0 <= letter < _START else 0
            if not node:
                break
            if trie[node, _PIECE]:
                pieces[count], end = trie[node, _PIECE], at + 1
        if not pieces[count]:
            return
        node = 0


@kernel
def _add_vectors(forms: Array, weights: Array, documents: Array, pieces: Array, vectors: Array, sums: Array) -> None:
    for row, form in enumerate(forms):
        weight, total = weights[row], sums[documents[row]]
        for piece in pieces[form]:
            if not piece:
                break
            for dimension in range(DIMENSIONS):
                total[dimension] += weight * vectors[piece, dimension]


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
