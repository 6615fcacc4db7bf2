"""Taking erased texts and their words out of events."""

from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from tracker.records import Event
from tracker.text.analyzer import Analyzer
from tracker.text.search import words_of
from tracker.topics.reporting.reports import headline_of, label_of
from tracker.topics.wordsets import word_sets

Test = Callable[[str], bool]


class Erased:
    """What an erasure took from one stream."""

    def __init__(self, stream: str, ids: set[str], keys: set[int], written: Iterable[str], analyzer: Analyzer) -> None:
        self.stream, self.ids, self.texts = stream, ids, 0
        self._keys, self._analyzer = keys, analyzer
        self._written = {word for each in written if len(words := words_of(each)) == 1 for word in words}
        self._verdicts: dict[str, bool] = {}

    @property
    def keywords(self) -> list[str]:
        """Those that it has been asked about, and that have an erased word."""
        return [keyword for keyword, is_erased in self._verdicts.items() if is_erased]

    def judge(self, keywords: Collection[str]) -> None:
        """Many at once are quicker."""
        new = [keyword for keyword in keywords if keyword not in self._verdicts]
        for keyword, keys in zip(new, word_sets(new, self._analyzer, selected=True), strict=True):
            # A word of another language than the stream's has another key when it stands alone.
            is_written = not self._written.isdisjoint(words_of(keyword))
            self._verdicts[keyword] = is_written or not self._keys.isdisjoint(keys)

    def has_keyword(self, keyword: str) -> bool:
        if keyword not in self._verdicts:
            self.judge([keyword])
        return self._verdicts[keyword]

    def scrub(self, event: Event) -> Event:
        return scrubbed(event, self.ids.__contains__, self.has_keyword) if event.data.stream == self.stream else event


def scrubbed(event: Event, is_erased_id: Test, is_erased_keyword: Test) -> Event:
    def kept(keywords: Iterable[str]) -> list[str]:
        return [keyword for keyword in keywords if not is_erased_keyword(keyword)]

    data = event.data
    if len(examples := [each for each in data.examples if not is_erased_id(each.id)]) < len(data.examples):
        # The value that stood out may be the erased texts' alone, such as a customer's name.
        data = replace(data, examples=examples, headline=headline_of(examples), standout=None)
    if (keywords := kept(data.keywords)) != data.keywords:
        data = replace(data, keywords=keywords, label=data.name or label_of(keywords) or f"Topic {data.topic}")
    if data.earlier_keywords:
        data = replace(data, earlier_keywords=kept(data.earlier_keywords))
    if data.theme_label:
        data = replace(data, theme_label=label_of(kept(data.theme_label.split(", "))) or None)
    return replace(event, data=data)
