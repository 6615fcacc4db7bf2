"""`tracker watch`."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from tracker.cli.options import ConfigFile, Overrides, settings
from tracker.cli.terminal import UTC_TIME, out, printable

if TYPE_CHECKING:
    from tracker.records import Event

_STYLES = {"emerged": "green", "surged": "yellow", "revived": "cyan", "watch.surged": "yellow", "watch.hit": "yellow"}


def command(
    new: Annotated[bool, typer.Option("--new", help="Leave out the events from before now.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for further events.")] = True,
    alarms: Annotated[bool, typer.Option("--alarms", help="Only those of medium or high severity.")] = False,
    stream: Annotated[str | None, typer.Option(metavar="NAME", help="Only this stream's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the CloudEvents, one a line.")] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print topic events as they come."""
    import json

    import msgspec

    from tracker.service.lifetime import stop_on_signals
    from tracker.service.watch import read_events

    loaded = settings(config, overrides)
    with stop_on_signals() as stop:
        for event in read_events(loaded.kafka, stop, new=new, follow=follow):
            if (alarms and not event.is_alarm) or stream not in (None, event.data.stream):
                continue
            if as_json:
                # In ASCII, so that no character of a text can steer the terminal.
                print(json.dumps(msgspec.to_builtins(event)), flush=True)
            else:
                out.print(event_line(event), soft_wrap=True)


def event_line(event: "Event") -> Text:
    data = event.data
    when = event.time.strftime(UTC_TIME) if event.time else f"text {data.position:,}"
    notes = [
        "starting set" if data.initial else data.severity,
        f"{data.support} texts",
        "muted" if data.muted else None,
        f"named {data.name}" if data.name and data.headline else None,
        str(data.standout or ""),
        None if data.parent is None else f"split from #{data.parent}",
        None if data.earlier_topic is None else f"was #{data.earlier_topic}",
        None if data.into is None else f"into #{data.into}",
        _theme_note(event),
    ]
    return Text.assemble(
        (f"{when}  ", "dim"),
        (f"{event.kind:<8}", _STYLES.get(event.kind, "dim")),
        printable(f" {data.stream} {f'#{data.topic}' if event.is_about_topic else data.watch or ''}  "),
        (printable(f"“{data.headline}”" if data.headline else data.label), "bold" if event.is_alarm else ""),
        printable(f"  ({', '.join(filter(None, notes))})  "),
        (printable(", ".join(data.keywords)), "dim"),
    )


def _theme_note(event: "Event") -> str | None:
    data = event.data
    if data.theme is None:
        return "in no theme now" if event.kind == "grouped" else None
    return f"in theme {data.theme}" + (f": {data.theme_label}" if data.theme_label else "")
