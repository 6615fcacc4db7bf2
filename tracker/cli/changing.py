"""What the commands that change a folder or a running tracker share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.cli.filters import query_of
from tracker.cli.options import settings
from tracker.cli.terminal import out
from tracker.cli.watch import event_line

if TYPE_CHECKING:
    from tracker.commands import Receipt


def send(source: str, config: Path | None, overrides: list[str] | None, kind: str, **fields: Any) -> "Receipt":
    from tracker.commands import Command
    from tracker.service.changes import send_command

    http = settings(config, overrides).http
    command: Any = Command
    return send_command(source, query_of(command, command=kind, **fields), (http.write_token or http.token).reveal())


def change(source: str, config: Path | None, overrides: list[str] | None, kind: str, **fields: Any) -> None:
    """Print the events that it led to."""
    events = send(source, config, overrides, kind, **fields).events
    for line in map(event_line, events) if events else ["It was so already."]:
        out.print(line, soft_wrap=True)
