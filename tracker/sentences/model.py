"""A sentence model: texts in, meanings out. A text's meaning depends on that text and the model alone."""

import hashlib
import logging
import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation, get_max_threads

from tracker.sentences.files import ModelFiles, model_files, unusable
from tracker.sentences.network import Network
from tracker.sentences.vectors import MEANING_SIZE, NO_MEANING, meanings_of
from tracker.text.screening import cleaned

log = logging.getLogger(__name__)

_LINK = re.compile(r"https?://\S+")
_MOST_CHARACTERS = 2000  # more than the tokens that are read will cover
_REMEMBERED = 50_000  # texts, in about 30 MB


class SentenceModel:
    """Threads may share it."""

    def __init__(self, name: str, files: ModelFiles | None = None) -> None:
        self.files = files or model_files(name)
        self._truncation = Truncation(self.files.most_tokens)
        self._remembered: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = threading.Lock()
        try:
            self._tokenizer = Tokenizer.from_file(str(self.files.folder / "tokenizer.json")).compile()
            self._network = Network(self.files)
            self.width = self._network.vectors(self._tokens(["Does it run?"])).shape[1]
        except Exception as error:  # the four libraries that read the files have no base for their errors
            raise unusable(name, f"its files are damaged, or not a sentence model's ({str(error)[:300]})") from None
        if self._network.on_gpu:
            log.info("The sentence model %s runs on a GPU", name)

    def embed(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """A row for each text. It is zero where nothing is left once links, quotes and signatures are gone."""
        return np.frombuffer(b"".join(self.meanings(texts)), np.int8).reshape(len(texts), MEANING_SIZE)

    def meanings(self, texts: Sequence[str]) -> list[bytes]:
        """The rows of `embed`."""
        openings = [_opening(text) for text in cleaned(list(texts))]
        keys = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in openings if text}
        with self._lock:
            found = {text: self._remembered.pop(key) for text, key in keys.items() if key in self._remembered}
        found |= self._computed([text for text in keys if text not in found])
        with self._lock:
            self._remembered.update((keys[text], meaning) for text, meaning in found.items())
            for _ in range(len(self._remembered) - _REMEMBERED):
                self._remembered.popitem(last=False)
        return [found.get(text, NO_MEANING) for text in openings]

    def forget(self) -> None:
        """Drop the meanings that are kept for repeats."""
        with self._lock:
            self._remembered.clear()

    def _computed(self, texts: list[str]) -> dict[str, bytes]:
        tokens = self._tokens(texts)
        batches = list(self._batches(tokens))

        def run(rows: list[int]) -> list[bytes]:
            return [each.tobytes() for each in meanings_of(self._network.vectors([tokens[row] for row in rows]))]

        # The tokenizer's count of cores heeds a container's limit.
        with ThreadPoolExecutor(1 if self._network.on_gpu else get_max_threads()) as pool:
            meanings = chain.from_iterable(pool.map(run, batches))
            return {texts[row]: meaning for row, meaning in zip(chain(*batches), meanings, strict=True)}

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        texts = [self.files.prompt + (text.lower() if self.files.lower_case else text) for text in texts]
        encoded = self._tokenizer.encode_batch(
            texts, encode_special_tokens=True, padding=None, truncation=self._truncation
        )
        return [each.ids for each in encoded]

    def _batches(self, tokens: list[list[int]]) -> Iterator[list[int]]:
        """Rows of one length. Padding would cost time, and change the order of sums."""
        rows_of = defaultdict(list)
        for row, ids in enumerate(tokens):
            if ids:
                rows_of[len(ids)].append(row)
        for length, rows in rows_of.items():
            size = self._network.batch_size(length)
            yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _opening(text: str) -> str:
    """Links are left out: their letters say little, and take many tokens."""
    return " ".join(_LINK.sub("", text[: 10 * _MOST_CHARACTERS]).split())[:_MOST_CHARACTERS]
