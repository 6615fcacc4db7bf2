"""Giving texts their meanings, as the settings ask. The sentence model is loaded only when something needs it."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from tracker.config import Config
from tracker.errors import UserError
from tracker.records import Text
from tracker.sentences.nearness import ANY_TEXTS, Nearness
from tracker.sentences.source import Source, refusal

if TYPE_CHECKING:
    from tracker.sentences.model import SentenceModel

log = logging.getLogger(__name__)

# By fingerprint. A process holds each model once, however many trackers use it.
_in_use: "WeakValueDictionary[str, SentenceModel]" = WeakValueDictionary()


class Embedder:
    def __init__(self, config: Config, fingerprint: str = "") -> None:
        """With the `fingerprint` that a saved model names, any other sentence model is refused."""
        self._name, self._input, self._fingerprint = config.text.sentence_model, config.input, fingerprint
        self._model: SentenceModel | None = None
        self._recalled: dict[str, bytes] = {}

    @property
    def source(self) -> Source:
        if self._name and not self._fingerprint:
            self._loaded()
        return Source(self._fingerprint, self._input.vector_length)

    def under(self, config: Config) -> "Embedder":
        """One for other settings. It keeps the sentence model if they name the same."""
        other = Embedder(config)
        if other._name == self._name:
            other._fingerprint, other._model, other._recalled = self._fingerprint, self._model, self._recalled
        return other

    def fill(self, texts: Sequence[Text]) -> None:
        """Those that have a meaning keep it: they bring their own, or come from a worker or the journal."""
        if not (self._name or self._input.vector_length):
            return
        if not (pending := [text for text in texts if text.meaning is None]):
            return
        if self._name:
            for text, meaning in zip(pending, self._loaded().meanings([text.text for text in pending]), strict=True):
                text.meaning = meaning
        else:
            _warn_of_missing_vectors(self._input.fields.vector)

    def nearness(self, examples: Sequence[str]) -> Nearness | None:
        """For a search or a watch. None without examples, or without a sentence model."""
        if not (phrases := self.phrases(examples)):
            return None
        return Nearness.of([phrases[each] for each in examples], [phrases[each] for each in ANY_TEXTS])

    def phrases(self, examples: Sequence[str]) -> dict[str, bytes]:
        """The meanings that `nearness` needs. Saved and given to `recall`, they spare a restore the model."""
        wanted = [*ANY_TEXTS, *examples] if examples and self._name else []
        missing = [each for each in wanted if each not in self._recalled]
        known = self._recalled | dict(zip(missing, self._loaded().meanings(missing) if missing else [], strict=True))
        return {each: known[each] for each in wanted}

    def recall(self, phrases: Mapping[str, bytes]) -> None:
        self._recalled |= phrases

    def _loaded(self) -> "SentenceModel":
        if self._model:
            return self._model
        assert self._name
        try:
            from tracker.sentences.files import model_files
            from tracker.sentences.model import SentenceModel
        except ImportError:
            raise UserError('text.sentence_model needs an extra: run pip install ".[meaning]" in a clone.') from None
        files = model_files(self._name)
        found = files.fingerprint
        if self._fingerprint not in ("", found):
            raise UserError(refusal(Source(self._fingerprint), self._name, Source(found), self._name))
        model = _in_use[found] = _in_use.get(found) or SentenceModel(self._name, files)
        if self._input.vector_length not in (0, model.width):
            raise UserError(
                f"input.vector_length is {self._input.vector_length}, but {self._name} gives {model.width} numbers. "
                "Beside a sentence model, the records' vectors must come from that model."
            )
        self._model, self._fingerprint = model, found
        return model


@cache
def _warn_of_missing_vectors(field: str) -> None:
    log.warning("Some texts have no vector in the field %s (input.fields.vector), and go by their words alone", field)


def forget_meanings() -> None:
    """For an erasure: the sentence models keep recent meanings, in case their texts come again."""
    for model in list(_in_use.values()):
        model.forget()
