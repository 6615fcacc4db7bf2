"""`tracker erase`."""

from typing import Annotated

import typer

from tracker.cli.changing import send
from tracker.cli.filters import Source
from tracker.cli.options import ConfigFile, Overrides
from tracker.cli.terminal import counted, out, printable


def command(
    source: Source,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="A text's id. Repeat it for more.")
    ] = None,
    authors: Annotated[
        list[str] | None, typer.Option("--author", metavar="NAME", help="All texts of an author.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    stream: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all streams.")] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Erase texts from the archive, the examples, the history, the report and the saved model. It asks first."""
    if not ids and not authors:
        raise typer.BadParameter("name the texts with --id or --author.")
    named = [f"{what} {', '.join(given)}" for what, given in (("with the id", ids), ("by", authors)) if given]
    if not yes:
        typer.confirm(printable(f"Erase the texts {' and '.join(named)}? It can't be undone."), abort=True, err=True)
    receipt = send(source, config, overrides, "erase", stream=stream, ids=ids, authors=authors)
    if receipt.archive_pending:
        found = f"The model had {counted(receipt.erased, 'such text')}."
        out.print(
            f"The erasure is saved. {found} The archive is behind or down, and will erase its own when it follows."
        )
    else:
        out.print(f"Erased {counted(receipt.erased, 'text')}." if receipt.erased else "No such text was found.")
