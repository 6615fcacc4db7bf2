import pytest

from tracker.config.text import TextConfig
from tracker.records import Text
from tracker.text.analyzer import Analyzer


class Reading:
    """An analyser's results as plain Python."""

    def __init__(self, **settings):
        self.analyzer = Analyzer(TextConfig(**settings))

    def tokens(self, *texts):
        """For each text, its tokens as (spelling, word, capitalised, opens, joined)."""
        words = self.analyzer.analyze([Text(text) if isinstance(text, str) else text for text in texts])
        flat = []
        for index, opens, joined in words.tokens.tolist():
            entry = words.lexicon[index]
            spelling = entry["spelling"][: entry["length"]].tobytes().decode()
            flat.append((spelling, int(entry["word"]), bool(entry["capitalised"]), opens, joined))
        return [flat[start:end] for start, end in zip(words.starts, words.starts[1:], strict=False)]

    def spelled(self, text):
        return " ".join(token[0] for token in self.tokens(text)[0])

    def ids(self, text):
        return [token[1] for token in self.tokens(text)[0]]


@pytest.fixture(scope="session")
def reading():
    return Reading


@pytest.fixture(scope="session")
def default():
    return Reading()
