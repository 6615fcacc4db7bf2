"""The closing summary of a replay."""

import shlex
from collections.abc import Sequence
from heapq import nlargest

from rich.table import Table

from tracker.cli.terminal import counted, err, out, printable
from tracker.files.reader import Reader
from tracker.files.results import REJECTED, Results
from tracker.records import Lifetime, Theme, Topic
from tracker.service.replay import Replay, Tally

_SHOWN_TOPICS = 15
_SHOWN_THEMES = 5
_SHOWN_MEMBERS = 3
_SHOWN_KEYWORDS = 6


def print_summary(replay: Replay, reader: Reader, results: Results, seconds: float) -> None:
    tally, streams = replay.tally, replay.tracker.streams
    _print_problems(tally, reader, results)
    topics = [topic for stream in streams.values() for topic in stream.topics(_SHOWN_TOPICS)]
    print_biggest(topics, replay.tracker.themes(), with_stream=len(streams) > 1)
    if not tally.texts:
        lines = [f"No {'new ' * bool(tally.skipped)}texts in {reader.name}."]
    else:
        rate = f" ({tally.texts / seconds:,.0f} a second)" if tally.texts >= 1000 else ""
        spread = f" of {len(streams):,} streams" if len(streams) > 1 else ""
        rejected = f", and rejected {counted(tally.rejected, 'record')}" if tally.rejected else ""
        lines = [f"Read {counted(tally.texts, 'text')}{spread} in {seconds:.1f} s{rate}{rejected}."]
        lines.append(_findings(tally, topics, sum(stream.status().live_topics for stream in streams.values())))
    if topics and not any(topic.lifetime.first_time for topic in topics):
        lines.append("The texts have no times. If a field holds them, name it with --time.")
    if tally.skipped:
        lines.insert(0, f"Went on after record {tally.skipped:,} of {reader.name}, where the earlier run stopped.")
    lines.append(f"Results are in {results.folder}" + (f": open {results.report}" if results.report.exists() else "."))
    if topics and results.archive.exists():
        biggest = max(topics, key=lambda topic: topic.lifetime.texts)
        asked = ["tracker", "texts", str(results.folder), "--topic", str(biggest.id)]
        lines.insert(
            -1, f"For a topic's texts: {shlex.join(asked + ['--stream', biggest.stream] * (len(streams) > 1))}"
        )
    for line in lines:
        out.print(printable(line), soft_wrap=True)


def _print_problems(tally: Tally, reader: Reader, results: Results) -> None:
    lines = [f"Rejected {each.place}: {each.reason}." for each in tally.first_rejections]
    if tally.rejected:
        lines.append(f"See {results.folder / REJECTED} for the {counted(tally.rejected, 'rejected record')}.")
    if tally.texts and tally.unseen_fields:
        lines.append(f"No record has a value in {' or '.join(tally.unseen_fields)}, which input.keep names.")
    if tally.interrupted:
        way_on = "Add --resume to go on." if reader.fingerprint else "Pipe the rest in with --resume to go on."
        lines.append(f"Stopped after {counted(tally.skipped + tally.texts + tally.rejected, 'record')}. {way_on}")
    for line in lines:
        err.print(printable(line), style="yellow", soft_wrap=True)


def _findings(tally: Tally, topics: list[Topic], live: int) -> str:
    if not topics:
        return "No topic was found: a topic needs several different texts that share words."
    events = ", ".join(f"{count:,} {kind}" for kind, count in tally.events.most_common()) or "none"
    return f"Topic events: {events}. {counted(tally.alarms, 'alarm')}; {counted(live, 'live topic')} at the end."


def print_biggest(topics: list[Topic], themes: list[Theme], with_stream: bool) -> None:
    topic_rows = [
        (topic, [f"{topic.lifetime.texts:,}", _span(topic.lifetime)])
        for topic in nlargest(_SHOWN_TOPICS, topics, key=lambda topic: topic.lifetime.texts)
    ]
    theme_rows = [
        (theme, [f"{theme.texts:,}", _members(theme)])
        for theme in nlargest(_SHOWN_THEMES, themes, key=lambda theme: theme.texts)
    ]
    for kind, column, rows in (("topic", "from, to", topic_rows), ("theme", "topics", theme_rows)):
        if rows:
            out.print(_table(kind, column, rows, with_stream))


def _table(kind: str, column: str, rows: Sequence[tuple[Topic | Theme, list[str]]], with_stream: bool) -> Table:
    table = Table(title=f"Biggest {kind}s", title_justify="left", title_style="bold", box=None, pad_edge=False)
    if with_stream:
        table.add_column("stream", max_width=20, no_wrap=True)
    table.add_column(kind, justify="right", no_wrap=True)
    table.add_column("texts", justify="right", no_wrap=True)
    table.add_column(column, no_wrap=True)
    table.add_column("keywords", overflow="fold")
    for each, cells in rows:
        keywords = ", ".join(each.keywords[:_SHOWN_KEYWORDS])
        table.add_row(*map(printable, [each.stream] * with_stream + [str(each.id), *cells, keywords]))
    return table


def _members(theme: Theme) -> str:
    rest = len(theme.topics) - _SHOWN_MEMBERS
    return ", ".join(map(str, theme.topics[:_SHOWN_MEMBERS])) + (f" and {rest:,} more" if rest > 0 else "")


def _span(lifetime: Lifetime) -> str:
    first, last = lifetime.first_time, lifetime.last_time
    if not (first and last):
        return f"text {lifetime.first_position:,} to {lifetime.last_position:,}"
    if first.date() == last.date():
        return f"{first:%Y-%m-%d %H:%M} to {last:%H:%M}Z"
    return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
