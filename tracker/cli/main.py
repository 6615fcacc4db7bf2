"""The `tracker` command."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from tracker.cli import exits
from tracker.cli.terminal import err, printable, start_logging
from tracker.errors import UserError
from tracker.service.lifetime import tune_interpreter

COMMANDS = {
    "Try it": ["demo", "replay", "names"],
    "Work from a folder or a running tracker": ["topics", "texts", "breakdown", "events", "digest"],
    "Change a folder or a running tracker": ["topic", "watches", "erase"],
    "On Kafka": ["run", "send", "watch", "notify", "state", "analyze-worker", "names-worker"],
    "Measure": ["simulate", "evaluate"],
}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("topic-tracker"))
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find, track and retire the topics of a text stream."""


def build_app() -> typer.Typer:
    app = typer.Typer(callback=_root, no_args_is_help=True, add_completion=False)
    for panel, names in COMMANDS.items():
        for name in names:
            command = import_module(f"tracker.cli.{name.replace('-', '_')}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def _show_flags_bare(command: Any) -> None:
    """Typer's help would write `<bool>` after each, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _show_flags_bare(subcommand)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # No matrix is large enough to share out, and each idle thread takes start-up time and address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tune_interpreter()
    start_logging()
    try:
        command = typer.main.get_command(build_app())
        _show_flags_bare(command)
        command(prog_name="tracker")
    except SystemExit as stop:
        # Typer has silenced a closed pipe, but would exit as on a failure.
        sys.exit(exits.CLOSED_PIPE if isinstance(stop.__context__, BrokenPipeError) else stop.code)
    except MemoryError:
        _fail("Out of memory. Allow more, or lower model.max_streams, model.window or model.max_vocabulary.")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except UserError as error:
        _fail(str(error))
    finally:
        gc.freeze()  # or Python would spend a fifth of a small run on collecting garbage as it exits


def _fail(message: str) -> None:
    err.print("Error: " + "\n".join(map(printable, message.split("\n"))), soft_wrap=True)
    sys.exit(exits.FAILED)
