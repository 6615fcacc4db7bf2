"""`tracker watches`: list, add and remove."""

from typing import Annotated

import typer

from tracker.cli import filters
from tracker.cli.changing import change
from tracker.cli.filters import Source, StreamName
from tracker.cli.options import ConfigFile, Overrides, settings

command = typer.Typer(no_args_is_help=True, help="Count the texts that match a search, and alarm when they surge.")

Name = Annotated[str, typer.Argument(help="The watch's name.")]


@command.command("list")
def list_watches(
    source: Source,
    shape: filters.OutShape = None,
    stream: StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """List the watches, with how many texts each has matched."""
    from msgspec.structs import astuple

    from tracker.records import Watch
    from tracker.service.changes import watches_of

    watches = watches_of(source, stream, filters.token_of(settings(config, overrides)))
    if format := filters.format_of(shape, None):
        filters.write_records(Watch.__struct_fields__, map(astuple, watches), format, None)
        return
    rows = [
        (each.name, each.stream, each.texts, filters.minute(each.last_time), each.search or " | ".join(each.examples))
        for each in watches
    ]
    filters.print_table(["watch", "stream", "texts", "last (UTC)", "for"], rows)


@command.command()
def add(
    source: Source,
    name: Name,
    search: filters.Words = "",
    examples: Annotated[
        list[str] | None, typer.Option("--example", metavar="TEXT", help="Match texts like this one. Repeat it.")
    ] = None,
    every_hit: Annotated[bool, typer.Option("--every-hit", help="Alarm on each text, not only on a surge.")] = False,
    stream: StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Watch the texts to come. Without --search or --example, NAME is the search."""
    search = search or ("" if examples else name)
    change(
        source,
        config,
        overrides,
        "add-watch",
        stream=stream,
        name=name,
        search=search,
        examples=examples,
        every_hit=every_hit,
    )


@command.command()
def remove(
    source: Source, name: Name, stream: StreamName = None, config: ConfigFile = None, overrides: Overrides = None
) -> None:
    """End a watch, and forget its counts."""
    change(source, config, overrides, "remove-watch", stream=stream, name=name)
