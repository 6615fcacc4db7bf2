"""`tracker texts`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import filters
from tracker.cli.options import ConfigFile, Overrides, tell

if TYPE_CHECKING:
    from tracker.archive.messages import TextPage

_TABLE_ROWS, _MOST_TABLE_ROWS, _SHOWN_LENGTH = 50, 1000, 300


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
    newest: Annotated[bool, typer.Option("--newest", help="The latest first.")] = False,
    limit: filters.Limit = None,
    shape: filters.OutShape = None,
    file: filters.OutFile = None,
    stream: filters.StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """List, search or export texts, with their final topics and kept fields."""
    from msgspec.structs import replace

    from tracker.archive.export import exported_texts
    from tracker.archive.messages import TextsQuery

    query = filters.query_of(
        TextsQuery,
        stream=stream,
        topic=topic,
        theme=theme,
        alarm=alarm,
        search=search,
        about=about,
        where=where,
        since=since,
        until=until,
    )
    query.order = "newest" if newest else "closest" if about.strip() else "oldest"
    with filters.opened(source, config, overrides) as archive:
        if format := filters.format_of(shape, file):
            filters.write(exported_texts(_first(archive.pages(query), limit), format), format, file)
        else:
            _print(archive.texts(replace(query, limit=min(limit or _TABLE_ROWS, _MOST_TABLE_ROWS))))


def _first(pages: Iterator["TextPage"], limit: int | None) -> Iterator["TextPage"]:
    for page in pages:
        page.texts = page.texts[:limit]
        yield page
        if limit is not None and not (limit := limit - len(page.texts)):
            return


def _print(page: "TextPage") -> None:
    rows = [
        (
            each.id,
            filters.minute(each.timestamp),
            each.topic,
            *map(each.fields.get, page.fields),
            _start(each.text or ""),
        )
        for each in page.texts
    ]
    filters.print_table(["id", "time (UTC)", "topic", *page.fields, "text"], rows)
    total = f"{page.total:,}" if page.total_is_exact else f"over {page.total:,}"
    tell(f"{len(rows):,} of {total} texts." + " For all, add --out FILE.csv or --format jsonl." * bool(page.cursor))


def _start(text: str) -> str:
    return text if len(text) <= _SHOWN_LENGTH else text[: _SHOWN_LENGTH - 1] + "…"
