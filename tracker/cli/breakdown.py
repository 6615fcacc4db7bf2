"""`tracker breakdown`."""

from typing import Annotated

import typer

from tracker.cli import filters
from tracker.cli.options import ConfigFile, Overrides
from tracker.cli.terminal import counted, out, printable
from tracker.errors import UserError


def command(
    source: filters.Source,
    fields: Annotated[list[str] | None, typer.Argument(help="Kept fields. Default: all.")] = None,
    topic: filters.TopicId = None,
    theme: filters.ThemeId = None,
    alarm: filters.AlarmId = None,
    search: filters.Words = "",
    about: filters.About = "",
    where: filters.Where = None,
    since: filters.Since = None,
    until: filters.Until = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="So many values of each field.")] = 10,
    shape: filters.OutShape = None,
    file: filters.OutFile = None,
    stream: filters.StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Count the texts that pass the filters by kept field, against the whole stream."""
    from msgspec.structs import astuple

    from tracker.archive.messages import BreakdownQuery, ValueShare
    from tracker.records import Standout

    query = filters.query_of(
        BreakdownQuery,
        stream=stream,
        topic=topic,
        theme=theme,
        alarm=alarm,
        search=search,
        about=about,
        where=where,
        since=since,
        until=until,
        field=fields,
        top=limit,
    )
    with filters.opened(source, config, overrides) as archive:
        found = archive.breakdown(query)
    if not found.fields:
        raise UserError("No field was kept. Read the texts with --keep FIELD, or name it in input.keep.")
    values = [(each.field, value) for each in found.fields for value in each.values]
    if format := filters.format_of(shape, file):
        rows = [(name, *astuple(value)) for name, value in values]
        filters.write_records(["field", *ValueShare.__struct_fields__], rows, format, file)
        return
    out.print(f"{counted(found.texts, 'text')} of the stream's {found.stream_texts:,}.")
    for name, value in values:
        if value.stands_out:
            standout = Standout(name, value.value or "", value.texts, value.share, value.stream_share)
            out.print(printable(f"{standout}."), style="bold", soft_wrap=True)
    shares = [
        (name, value.texts, f"{value.share:5.0%}", f"{value.stream_share:6.0%}", value.value or "(none)")
        for name, value in values
    ]
    filters.print_table(["field", "texts", "share", "stream", "value"], shares)
