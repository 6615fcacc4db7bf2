"""The options that every command takes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracker.errors import UserError

if TYPE_CHECKING:
    from tracker.config import Config

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of settings.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as model.window=1d.")
]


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
