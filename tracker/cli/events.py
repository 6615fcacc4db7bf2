"""`tracker events`."""

from itertools import islice
from typing import Annotated

import typer

from tracker.cli import filters
from tracker.cli.options import ConfigFile, Overrides

_COLUMNS = ["id", "time", "type", "severity", "topic", "label", "standout", "headline"]


def command(
    source: filters.Source,
    alarms: Annotated[bool, typer.Option("--alarms", help="Only those of medium or high severity.")] = False,
    kinds: Annotated[
        list[str] | None, typer.Option("--type", metavar="KIND", help="Such as surged. Repeat it.")
    ] = None,
    topic: Annotated[int | None, typer.Option(metavar="ID", help="Of this topic, and those merged into it.")] = None,
    since: filters.Since = None,
    until: filters.Until = None,
    newest: Annotated[bool, typer.Option("--newest", help="The latest first.")] = False,
    limit: filters.Limit = None,
    shape: filters.OutShape = None,
    file: filters.OutFile = None,
    stream: filters.StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """List past events and alarms."""
    from tracker.archive.export import lines
    from tracker.archive.messages import PastEventsQuery

    query = filters.query_of(
        PastEventsQuery, stream=stream, topic=topic, type=kinds, alarms=alarms, since=since, until=until
    )
    query.order = "newest" if newest else "oldest"
    with filters.opened(source, config, overrides) as archive:
        events = list(islice(archive.all_events(query), limit))
    if (format := filters.format_of(shape, file)) == "jsonl":
        filters.write(iter([lines(events, format)]), format, file)
        return
    rows = [
        (
            event.id,
            event.time,
            event.kind,
            data.severity,
            data.topic or None,
            data.label,
            str(data.standout) if data.standout else None,
            data.headline,
        )
        for event in events
        for data in [event.data]
    ]
    if format:
        filters.write_records(_COLUMNS, rows, format, file)
        return
    brief = [
        (id, filters.minute(time), *rest, ": ".join(filter(None, (label, standout))))
        for id, time, *rest, label, standout, _ in rows
    ]
    filters.print_table(["id", "time (UTC)", *_COLUMNS[2:6]], brief)
