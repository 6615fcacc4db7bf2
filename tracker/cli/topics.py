"""`tracker topics`."""

from enum import StrEnum
from typing import Annotated

import typer

from tracker.cli import filters
from tracker.cli.options import ConfigFile, Overrides, tell

_TABLE_ROWS = 30

Trend = StrEnum("Trend", ["new", "growing", "fading", "steady"])
Sort = StrEnum("Sort", ["texts", "change", "id"])


def command(
    source: filters.Source,
    topic: filters.TopicId = None,
    theme: filters.ThemeId = None,
    alarm: filters.AlarmId = None,
    search: filters.Words = "",
    about: filters.About = "",
    where: filters.Where = None,
    since: filters.Since = None,
    until: filters.Until = None,
    trend: Annotated[Trend | None, typer.Option(help="Against the period before. Without --since, a week.")] = None,
    sort: Annotated[Sort | None, typer.Option(help="Highest first. Default: texts.")] = None,
    limit: filters.Limit = None,
    shape: filters.OutShape = None,
    file: filters.OutFile = None,
    stream: filters.StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """List the topics of the texts that pass the filters, with how many each has."""
    from msgspec.structs import astuple

    from tracker.archive.messages import TopicTrend, TrendsQuery

    query = filters.query_of(
        TrendsQuery,
        stream=stream,
        topic=topic,
        theme=theme,
        alarm=alarm,
        search=search,
        about=about,
        where=where,
        since=since,
        until=until,
        trend=trend and trend.value,
        sort=sort and sort.value,
    )
    with filters.opened(source, config, overrides) as archive:
        found = archive.all_topics(query)
    if format := filters.format_of(shape, file):
        filters.write_records(TopicTrend.__struct_fields__, map(astuple, found[:limit]), format, file)
        return
    shown, is_compared = found[: limit or _TABLE_ROWS], any(each.texts_before is not None for each in found)
    columns = ["topic", "texts", *["before", "trend"] * is_compared, "first (UTC)", "alarms", "label"]
    rows = [
        (
            *(each.id, each.texts, *[each.texts_before, each.trend] * is_compared),
            *(filters.minute(each.first_time), each.alarms or None, each.label + " (muted)" * each.muted),
        )
        for each in shown
    ]
    filters.print_table(columns, rows)
    tell(f"{len(shown):,} of {len(found):,} topics.")
