"""Giving a command to a SOURCE: a running tracker takes it over HTTP, and a replay's folder is changed in place."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from tracker.archive.messages import Erasure
from tracker.archive.remote import Remote
from tracker.archive.sources import folder_at, is_url
from tracker.commands import Command, Erase, Receipt
from tracker.errors import UserError
from tracker.files.reader import Rejection
from tracker.files.results import EVENTS, REJECTED, Results
from tracker.records import Event, Text, Update, Watch

if TYPE_CHECKING:
    from tracker.api import Outcome
    from tracker.service.folder import Folder


class _Watches(Struct):
    watches: list[Watch]


def send_command(source: str, command: Command, token: str = "") -> Receipt:
    if is_url(source):
        return Remote(source, token).post("commands", command, Receipt)
    with _folder(source) as folder:
        return change_folder(folder, command)


def change_folder(folder: "Folder", command: Command) -> Receipt:
    folder.open()
    if isinstance(command, Erase):
        receipt = _erase(folder, command)
    else:
        folder.write(outcome := folder.tracker.apply(command))
        receipt = Receipt(outcome.events)
    folder.save()
    if folder.results.report.exists():
        folder.write_report()
    return receipt


def watches_of(source: str, stream: str | None, token: str = "") -> list[Watch]:
    if is_url(source):
        return Remote(source, token).get("watches", {"stream": stream}, _Watches).watches
    from tracker.api import Tracker

    return Tracker.load(Results(folder_at(source)).checkpoint).watches(stream)


@contextmanager
def _folder(source: str) -> Iterator["Folder"]:
    from tracker.service.folder import Folder

    with Results(folder_at(source)) as results:
        if not results.checkpoint.exists():
            raise UserError(f"{source} holds no checkpoint, so it can't be changed. Replay its input again.")
        with closing(Folder.resumed(results, None, keeps_texts=False)) as folder:
            yield folder


def _erase(folder: "Folder", command: Erase) -> Receipt:
    """The archive comes last: after a crash it still knows the author's texts, so the command can be given again."""
    results, archive = folder.results, folder.archive
    folder.save()  # a replay may have read on since its checkpoint
    archived = _quoted(results, command)
    for text in archive.texts_of(command.stream, command.ids, command.authors) if archive else ():
        archived[text.stream, text.id] = text
    texts = list(archived.values())
    outcome = folder.tracker.apply(command, texts)
    by_stream = {each.stream: each for each in outcome.erased}

    def scrubbed(line: bytes) -> bytes:
        event = msgspec.json.decode(line, type=Event)
        erased = by_stream.get(event.data.stream)
        return line if not erased or (left := erased.scrub(event)) == event else msgspec.json.encode(left) + b"\n"

    # Without their sizes, the checkpoint fits both the old and the new files.
    folder.place.sizes = {name: size for name, size in folder.place.sizes.items() if name not in (EVENTS, REJECTED)}
    folder.save_checkpoint()
    results.rewrite(EVENTS, scrubbed)
    results.rewrite(REJECTED, partial(_without_content, _as_whole_value([*command.ids, *command.authors])))
    folder.write(outcome)
    for erasure in erasures(command, outcome, texts):
        folder.write(Update([], []), erasure=erasure)
    return Receipt(outcome.events, max(sum(each.texts for each in outcome.erased), len(texts)))


def _quoted(results: Results, command: Erase) -> dict[tuple[str, str], Text]:
    """The named texts that events quote. The model has forgotten old ones, and there may be no archive."""
    from tracker.archive.from_results import records_in

    ids, found = set(command.ids), {}
    for events in records_in(results.folder / EVENTS, Event) if ids else ():
        for data in (event.data for event in events if command.stream in (None, event.data.stream)):
            for each in (each for each in data.examples if each.id in ids):
                found[data.stream, each.id] = Text(each.text or "", each.id, each.time, data.stream)
    return found


def erasures(command: Erase, outcome: "Outcome", archived: Sequence[Text]) -> list[Erasure]:
    """One for each stream that had such texts, be it one that the tracker has dropped."""
    found = {text.stream: Erasure(text.stream, command.ids, command.authors) for text in archived}
    found |= {
        each.stream: Erasure(each.stream, sorted(each.ids), command.authors, each.keywords) for each in outcome.erased
    }
    return list(found.values())


def _as_whole_value(values: list[str]) -> re.Pattern[str]:
    """As a cell of a table or a value in JSON. A rejected record may be too broken to parse."""
    return re.compile(rf'(?:^|[",;|\t]|":\s*)(?:{"|".join(map(re.escape, values))})(?:$|[",;|\t\r\n}}])')


def _without_content(theirs: re.Pattern[str], line: bytes) -> bytes:
    rejection = msgspec.json.decode(line, type=Rejection)
    if not theirs.search(rejection.content):
        return line
    return msgspec.json.encode(msgspec.structs.replace(rejection, reason="erased", content="")) + b"\n"
