"""`tracker digest`."""

from enum import StrEnum
from typing import Annotated

import typer

from tracker.cli import filters
from tracker.cli.options import ConfigFile, Overrides

Shape = StrEnum("Shape", ["markdown", "json"])


def command(
    source: filters.Source,
    since: filters.Since = None,
    until: filters.Until = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="So many topics under each heading.")] = 10,
    shape: Annotated[Shape, typer.Option("--format")] = Shape.markdown,
    stream: filters.StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Say what is new, growing and fading in the stream's last week, or since a time, as Markdown."""
    from tracker.archive.export import lines
    from tracker.archive.markdown import digest_markdown
    from tracker.archive.messages import DigestQuery
    from tracker.service.lookup import links_into

    with filters.opened(source, config, overrides) as archive:
        digest = archive.digest(filters.query_of(DigestQuery, stream=stream, since=since, until=until, top=limit))
    written = lines([digest], "jsonl") if shape is Shape.json else digest_markdown(digest, links_into(source))
    filters.write(iter([written]), "jsonl", None)
