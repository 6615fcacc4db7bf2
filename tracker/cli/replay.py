"""`tracker replay`."""

import signal
import time
from contextlib import ExitStack, suppress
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
from tracker.cli.terminal import counted, err, progress

if TYPE_CHECKING:
    from tracker.commands import Command, Receipt
    from tracker.config import Config
    from tracker.files.reader import Batch
    from tracker.records import Update
    from tracker.service.notify.direct import Announcer
    from tracker.service.replay import Replay
    from tracker.web.metrics import Metrics


def command(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="JSON, CSV, workbooks, Parquet, feeds, mail or plain text; a folder or ZIP; - is standard input."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the folder's checkpoint, and append.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run in the folder.")] = False,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
    archive: Annotated[bool, typer.Option(help="Keep the texts, to list, search and break down.")] = True,
    serve: Annotated[bool, typer.Option("--serve", help="Serve the live dashboard, until Ctrl-C.")] = False,
    notify: Annotated[bool, typer.Option("--notify", help="Post the alarms to the settings' webhooks.")] = False,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Post the alarms here. Or file:PATH.")] = None,
    text: TextField = None,
    time_field: TimeField = None,
    id_field: IdField = None,
    author: AuthorField = None,
    keep: KeptFields = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find the topics of a file: writes assignments, events, an archive, a report and a checkpoint.

    Exits with 0 after a clean run, 3 if some records were rejected, and 1 if the run failed.
    """
    if resume and overwrite:
        raise typer.BadParameter("--resume keeps the earlier run and --overwrite replaces it: choose one.")
    flags = field_flags(text, time_field, id_field, author, keep) | {"archive.enabled": None if archive else False}
    loaded = settings(config, overrides, flags | {"notify.webhook": webhook})

    from tracker.cli.summary import print_summary
    from tracker.files.reader import Reader
    from tracker.files.results import Results

    with ExitStack() as stack:
        reader, results = stack.enter_context(Reader(files, loaded.input, tell)), stack.enter_context(Results(out))
        if not (resume or overwrite):
            results.require_unused()

        from tracker.service.first_run import COMPILING, get_ready
        from tracker.service.lifetime import settle_memory
        from tracker.service.replay import Replay

        replay = Replay(reader, results, loaded, resume)
        stack.callback(replay.folder.close)
        announcer = _announcer(loaded, serve, stack) if notify or webhook else None
        metrics = _serve(loaded, replay, stack) if serve else None
        with progress() as bar:
            compiling = bar.add_task(COMPILING, total=1, visible=False)
            show = None if bar.disable else lambda share: bar.update(compiling, completed=share, visible=True)
            get_ready(serve, show)
            bar.remove_task(compiling)
            task = bar.add_task("Reading", total=reader.size)
            settle_memory()
            started = time.monotonic()

            def observe(update: "Update", batch: "Batch") -> None:
                news = f"{replay.tally.texts:,} texts, {replay.tally.events['emerged']:,} topics"
                bar.update(task, completed=replay.ordered.position, description=news)
                if announcer:
                    announcer.offer(update.events)
                if metrics:
                    metrics.settled(replay.tracker)
                    metrics.published(update)
                    metrics.committed(len(batch.texts) + len(batch.rejections), len(batch.rejections))

            replay.run(observe)
            seconds = time.monotonic() - started
            if report:
                bar.update(task, description="Writing the report")
                replay.folder.write_report()
            else:
                results.report.unlink(missing_ok=True)  # it would show an earlier state
        print_summary(replay, reader, results, seconds)
        if replay.tally.interrupted:
            raise typer.Exit(exits.INTERRUPTED)
        if announcer:
            err.print(f"Posted {counted(announcer.finish(), 'message')}.")
        elif loaded.notify.webhook or loaded.notify.routes:
            tell("No alarm was posted: a replay does that only with --notify.")
        if metrics:
            metrics.health.state = "finished"
            _wait_for_a_signal()
    raise typer.Exit(exits.SOME_REJECTED if replay.tally.rejected else 0)


def _announcer(config: "Config", is_served: bool, stack: ExitStack) -> "Announcer":
    from msgspec.structs import replace

    from tracker.service.notify.direct import Announcer

    has_page = is_served or config.notify.dashboard_url != type(config.notify)().dashboard_url
    return stack.enter_context(Announcer(config.notify if has_page else replace(config.notify, dashboard_url="")))


def _serve(config: "Config", replay: "Replay", stack: ExitStack) -> "Metrics":
    from tracker.records import Update
    from tracker.web.health import Health
    from tracker.web.metrics import Metrics
    from tracker.web.site import serve

    def submit(command: "Command") -> "Receipt":
        with folder.lock:
            receipt = replay.submit(command)
            metrics.settled(folder.tracker)
            metrics.published(Update(receipt.events, []))
        return receipt

    metrics, folder = Metrics(Health()), replay.folder
    metrics.health.state = "active"
    metrics.settled(folder.tracker)
    archive = folder.served_archive if config.archive.enabled else None
    stack.enter_context(serve(config.http, metrics, lambda: [folder.tracker], archive, submit))
    return metrics


def _wait_for_a_signal() -> None:
    with suppress(KeyboardInterrupt):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        err.print("The dashboard stays up. Press Ctrl-C to stop.")
        while True:
            time.sleep(1)
