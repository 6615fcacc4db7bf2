"""The costly steps of analysis: tagging and embedding. The daemon does them itself, or leaves them to its workers."""

from collections.abc import Sequence

from tracker.config import Config
from tracker.records import Text
from tracker.sentences.embedder import Embedder
from tracker.text.analyzer import Analyzer


class Preparer:
    """A text keeps the results, so the journal holds them and a restore runs neither step."""

    def __init__(self, config: Config) -> None:
        self._analyzer, self._embedder = Analyzer(config.text), Embedder(config)
        self._tags = config.text.features != "words"
        self.is_costly = self._tags or bool(config.text.sentence_model)
        self.version = self._embedder.source.added_to(self._analyzer.version)

    def load_tagger(self) -> None:
        if self._tags:
            self._analyzer.select([Text("A missing spaCy model shows now.")])

    def prepare(self, texts: Sequence[Text]) -> None:
        if self._tags:
            for text, selected in zip(texts, self._analyzer.select(texts), strict=True):
                text.selected = selected
        self._embedder.fill(texts)
