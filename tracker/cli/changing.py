"""What the commands that change a folder or a running tracker share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.cli.filters import query_of
from tracker.cli.options import settings
from tracker.cli.terminal import out, printable

if TYPE_CHECKING:
    from tracker.commands import Receipt
    from tracker.records import Event


def send(source: str, config: Path | None, overrides: list[str] | None, kind: str, **fields: Any) -> "Receipt":
    from tracker.commands import Command
    from tracker.service.changes import send_command

    http = settings(config, overrides).http
    command: Any = Command
    return send_command(source, query_of(command, command=kind, **fields), (http.write_token or http.token).reveal())


def change(source: str, config: Path | None, overrides: list[str] | None, kind: str, **fields: Any) -> None:
    """Print the events that it led to."""
    events = send(source, config, overrides, kind, **fields).events
    for line in map(_told, events) if events else ["It was so already."]:
        out.print(printable(line), soft_wrap=True)


def _told(event: "Event") -> str:
    data = event.data
    if not event.is_about_topic:
        return f"Watch {data.watch}: {event.kind.removeprefix('watch.')}."
    other = f" into {data.into}" if data.into else f" from {data.parent}" if data.parent else ""
    return f"Topic {data.topic} ({data.label}): {event.kind}{other}."
