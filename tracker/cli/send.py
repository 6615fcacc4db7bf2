"""`tracker send`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import exits
from tracker.cli.options import (
    AuthorField,
    ConfigFile,
    IdField,
    KeptFields,
    Overrides,
    TextField,
    TimeField,
    field_flags,
    settings,
    tell,
)
from tracker.cli.terminal import counted, err, printable, progress

if TYPE_CHECKING:
    from tracker.files.reader import Rejection

_SHOWN_REJECTIONS = 20


def command(
    files: Annotated[list[Path], typer.Argument(help="Any files that `replay` reads, or - for standard input.")],
    names: Annotated[
        bool | None,
        typer.Option(
            "--names/--texts",
            help="Send requests to the names worker, or texts to the daemon. Default: by the file's fields.",
        ),
    ] = None,
    first_number: Annotated[
        int | None,
        typer.Option(
            min=1, help="Give a text with no id its record number, counted from here, not its place in Kafka."
        ),
    ] = None,
    text: TextField = None,
    time_field: TimeField = None,
    id_field: IdField = None,
    author: AuthorField = None,
    keep: KeptFields = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Produce a file's texts to the input topic, keyed by stream."""
    loaded = settings(config, overrides, field_flags(text, time_field, id_field, author, keep))

    from tracker.service.send import is_for_names, send_names, send_texts

    rejected = 0

    def reject(rejection: "Rejection") -> None:
        nonlocal rejected
        rejected += 1
        if rejected <= _SHOWN_REJECTIONS:
            err.print(printable(f"Not sent, {rejection.place}: {rejection.reason}"), soft_wrap=True)

    with progress() as bar:
        task = bar.add_task("Sending", total=None)
        if is_for_names(files[0], loaded) if names is None else names:
            requests = send_names(files, loaded, reject)
            summary = f"Sent {counted(requests, 'request')} to {loaded.kafka.topics.name_requests}."
        else:
            texts = send_texts(
                files,
                loaded,
                first_number,
                reject,
                lambda done, size: bar.update(task, completed=done, total=size),
                tell,
            )
            summary = f"Sent {counted(texts, 'text')} to {loaded.kafka.topics.texts}."
    err.print(summary + (f" Rejected {counted(rejected, 'record')}." if rejected else ""), soft_wrap=True)
    if rejected:
        raise typer.Exit(exits.SOME_REJECTED)
