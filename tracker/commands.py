"""What people can tell a tracker to do. The command line, HTTP and Python all send these.

Where a command names no stream, it means the default stream or the only one. `Erase` then means all streams.
A command that asks for what is already so changes nothing, so it is safe to send one again.
"""

import operator
import unicodedata
from hashlib import blake2b
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tracker.errors import UserError
from tracker.records import Event

Name = Annotated[str, Meta(max_length=200)]
Keys = Annotated[list[Annotated[str, Meta(min_length=1)]], Meta(max_length=10_000)]


class _Command(Struct, tag_field="command", kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    stream: str | None = None


class Rename(_Command, tag="rename"):
    """Give a topic a name in place of its label. An empty one brings the label back."""

    topic: int
    name: Name


class Merge(_Command, tag="merge"):
    """Make one topic part of another."""

    topic: int
    into: int


class Unmerge(_Command, tag="unmerge"):
    """Give the subject of a merged topic a topic of its own again, under a new id."""

    topic: int


class Mute(_Command, tag="mute"):
    """Let a topic raise no alarm."""

    topic: int


class Unmute(_Command, tag="unmute"):
    """Let a muted topic raise alarms again."""

    topic: int


class Erase(_Command, tag="erase"):
    """Remove the texts so far that have one of these ids or authors."""

    ids: Keys = []
    authors: Keys = []

    @property
    def author_forms(self) -> list[str]:
        """A model can pass between a replay, which reads authors' names, and the daemon, which reads their keys."""
        return [*self.authors, *map(author_key, self.authors)]


class AddWatch(_Command, tag="add-watch"):
    """Count the texts that match a search or are like some examples. It replaces a watch of the same name."""

    name: Name
    search: str = ""
    examples: list[str] = []
    every_hit: bool = False


class RemoveWatch(_Command, tag="remove-watch"):
    """End a watch, and forget its counts."""

    name: Name


TopicCommand = Rename | Merge | Unmerge | Mute | Unmute
Command = TopicCommand | Erase | AddWatch | RemoveWatch


def author_key(author: str) -> str:
    """What stands for an author in the daemon."""
    return blake2b(author.encode(), digest_size=8).hexdigest()


def checked(command: Command) -> Command:
    """As if it had come as JSON. Names go into headings and terminals, so they lose their control characters."""
    try:
        command = msgspec.json.decode(msgspec.json.encode(command, enc_hook=operator.index), type=Command)
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise UserError(f"Bad command: {error}") from None
    if isinstance(command, Erase) and not (command.ids or command.authors):
        raise UserError("Name the ids or the authors to erase.")
    if isinstance(command, Rename | AddWatch | RemoveWatch):
        letters = (" " if unicodedata.category(each) == "Cc" else each for each in command.name)
        command.name = " ".join(unicodedata.normalize("NFC", "".join(letters)).split())
    return command


class Receipt(Struct):
    """What came of a command. It has no events if all was so already."""

    events: list[Event]
    erased: int = 0  # texts
    archive_pending: bool = False  # the daemon's archive is behind, and will follow
