"""The options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracker.cli.terminal import err, printable
from tracker.errors import UserError

if TYPE_CHECKING:
    from tracker.config import Config

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of settings.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as model.window=1d.")
]

TextField = Annotated[
    list[str] | None,
    typer.Option("--text", metavar="FIELD", help="The field with the text. Repeat it to join several."),
]
TimeField = Annotated[str | None, typer.Option("--time", metavar="FIELD", help="The field with the time; '' for none.")]
IdField = Annotated[str | None, typer.Option("--id", metavar="FIELD", help="The field with the id.")]
AuthorField = Annotated[str | None, typer.Option("--author", metavar="FIELD", help="The field with the author.")]
KeptFields = Annotated[
    list[str] | None,
    typer.Option("--keep", metavar="FIELD", help="A further field to keep, for filters and breakdowns. Repeat it."),
]


def field_flags(
    text: TextField, time: TimeField, id_field: IdField, author: AuthorField, keep: KeptFields = None
) -> dict[str, Any]:
    """For `settings`. One `--text` may list several fields with commas, as the setting may."""
    fields = {
        "text": _listed(text),
        "timestamp": time,
        "id": id_field,
        "author": author,
    }
    return {f"input.fields.{key}": value for key, value in fields.items()} | {"input.keep": _listed(keep)}


def _listed(names: list[str] | None) -> str | list[str] | None:
    return names[0] if names and len(names) == 1 else names or None


def tell(note: str) -> None:
    """Say what was chosen on the user's behalf."""
    err.print(printable(note), soft_wrap=True)


def settings(path: Path | None, overrides: list[str] | None, flags: dict[str, Any] | None = None) -> "Config":
    """`flags` maps dotted keys to a command's own options; those left out are None."""
    from tracker.config import load_config

    values: dict[str, Any] = {}
    for override in overrides or []:
        key, equals, value = override.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, such as model.window=1d, not {key!r}")
        values[key.strip()] = value
    return load_config(path, values | {key: value for key, value in (flags or {}).items() if value is not None})
