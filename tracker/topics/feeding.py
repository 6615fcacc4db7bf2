"""A batch through its streams, on two cores.

It is cut into slices. While another thread runs the engine on one, which needs no interpreter, the caller's reports the
slice before and analyses the next. Results don't depend on how texts are batched, so the slices change nothing.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

import numpy as np

from tracker.compiled import Array
from tracker.records import Text, Update
from tracker.text.analyzer import Analyzer
from tracker.topics.batch import Batch, batch_of
from tracker.topics.engine import Rows
from tracker.topics.model.tables import copied
from tracker.topics.sharing import SharedLock
from tracker.topics.stream import Results, Stream

Item = TypeVar("Item")

# A slice's work in characters, where a text counts for 1,000 more than it has: about 8 to 40 ms, which a reader waits.
_LEAST_WORK, _MOST_WORK, _WORK_OF_A_TEXT = 300_000, 1_500_000, 1000
_SLICES = 8  # the first is analysed, and the last reported, while the engine is idle


class _Run(NamedTuple):
    """One stream's texts of a slice."""

    stream: Stream
    texts: Sequence[Text]
    batch: Batch


class _Output(NamedTuple):
    run: _Run
    read: int  # the stream's position before it
    rows: list[Rows]

    def results(self) -> Results:
        return self.run.stream.answer(self.run.texts, self.run.batch, self.read, self.rows)


def feed_streams(streams: Mapping[str, Stream], texts: list[Text], analyzer: Analyzer, lock: SharedLock) -> Update:
    """The texts' streams are open, and the caller holds the lock."""
    rows_of = _rows_by_stream(texts) if len(streams) > 1 else {texts[0].stream: range(len(texts))}
    order = [*chain(*rows_of.values())] if len(rows_of) > 1 else []
    firsts = {name: streams[name].position + 1 for name in rows_of}
    slices = _slices([texts[row] for row in order] if order else texts)
    analysed = (_runs(streams, part, analyzer) for part in slices)
    answered = [*_pipelined(analysed, lock)] if len(slices) > 1 else [*_answered(_advance(_announced(next(analysed))))]
    for name, rows in rows_of.items():
        streams[name].tidy_up(len(rows))

    events = [event for _, results in answered for event in results.events]
    assignments = [*chain.from_iterable(results.assignments for _, results in answered)]
    if not order:
        return Update(events, assignments)

    # In the order that one text at a time would give. A starting set that was made smaller is fitted before the first.
    event_causes = [rows_of[each.data.stream][max(each.data.position - firsts[each.data.stream], 0)] for each in events]
    arrays = {name: np.array(rows) for name, rows in rows_of.items()}
    causes = [arrays[name][np.maximum(each - firsts[name], 0)] for name, results in answered for each in results.causes]
    return Update(_ordered(events, np.array(event_causes)), _ordered(assignments, np.concatenate(causes)))


def _pipelined(analysed: Iterator[list[_Run]], lock: SharedLock) -> Iterator[tuple[str, Results]]:
    runs, outputs = next(analysed), list[_Output]()
    with ThreadPoolExecutor(1, "engine") as thread:
        while runs:
            if lock.is_wanted:  # a reader must find the history as far on as the model
                yield from _answered(outputs)
                outputs = []
                lock.give_way()
            advancing = thread.submit(_advance, _announced(runs))
            yield from _answered(outputs)
            runs, outputs = next(analysed, []), advancing.result()
    yield from _answered(outputs)


def _rows_by_stream(texts: list[Text]) -> Mapping[str, Sequence[int]]:
    rows_of = defaultdict(list)
    for row, text in enumerate(texts):
        rows_of[text.stream].append(row)
    return rows_of


def _slices(texts: list[Text]) -> list[list[Text]]:
    work = sum([len(text.text) for text in texts]) + _WORK_OF_A_TEXT * len(texts)
    size = math.ceil(len(texts) * min(max(work / _SLICES, _LEAST_WORK), _MOST_WORK) / work)
    return [texts[start : start + size] for start in range(0, len(texts), size)]


def _runs(streams: Mapping[str, Stream], texts: list[Text], analyzer: Analyzer) -> list[_Run]:
    """Of texts that are grouped by stream."""
    batch = batch_of(texts, analyzer)
    batch = batch._replace(tokens=copied(batch.tokens))  # the analyser goes on
    if texts[0].stream == texts[-1].stream:
        return [_Run(streams[texts[0].stream], texts, batch)]
    runs, start = [], 0
    for name, group in groupby(texts, lambda text: text.stream):
        own = list(group)
        runs.append(_Run(streams[name], own, batch.select(np.arange(start, start + len(own)))))
        start += len(own)
    return runs


def _announced(runs: list[_Run]) -> list[_Run]:
    for run in runs:
        run.stream.expect(run.texts, run.batch)
    return runs


def _advance(runs: list[_Run]) -> list[_Output]:
    """It touches nothing but the engines."""
    return [
        _Output(run, run.stream.position, [Rows(*map(copied, rows)) for rows in run.stream.engine.feed(run.batch)])
        for run in runs
    ]


def _answered(outputs: list[_Output]) -> Iterator[tuple[str, Results]]:
    return ((output.run.stream.name, output.results()) for output in outputs)


def _ordered(items: list[Item], keys: Array) -> list[Item]:
    return [items[i] for i in keys.argsort(kind="stable").tolist()]
