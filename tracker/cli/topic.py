"""`tracker topic`: rename, merge and mute."""

from typing import Annotated

import typer

from tracker.cli.changing import change
from tracker.cli.filters import Source, StreamName
from tracker.cli.options import ConfigFile, Overrides

command = typer.Typer(
    no_args_is_help=True, help="Rename, merge or mute a topic. The engine keeps to that from then on."
)

Id = Annotated[int, typer.Argument(metavar="ID", help="The topic's id.")]


@command.command()
def rename(
    source: Source,
    topic: Id,
    name: Annotated[str, typer.Argument(help="'' brings the keywords back.")],
    stream: StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Give a topic a name in place of its label."""
    change(source, config, overrides, "rename", stream=stream, topic=topic, name=name)


@command.command()
def merge(
    source: Source,
    topic: Id,
    into: Annotated[int, typer.Argument(help="The topic that stays.")],
    stream: StreamName = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Make one topic part of another."""
    change(source, config, overrides, "merge", stream=stream, topic=topic, into=into)


@command.command()
def unmerge(
    source: Source, topic: Id, stream: StreamName = None, config: ConfigFile = None, overrides: Overrides = None
) -> None:
    """Undo the merge of topic ID for texts to come. They get a new topic."""
    change(source, config, overrides, "unmerge", stream=stream, topic=topic)


@command.command()
def mute(
    source: Source, topic: Id, stream: StreamName = None, config: ConfigFile = None, overrides: Overrides = None
) -> None:
    """Let a topic raise no alarm."""
    change(source, config, overrides, "mute", stream=stream, topic=topic)


@command.command()
def unmute(
    source: Source, topic: Id, stream: StreamName = None, config: ConfigFile = None, overrides: Overrides = None
) -> None:
    """Let a muted topic raise alarms again."""
    change(source, config, overrides, "unmute", stream=stream, topic=topic)
