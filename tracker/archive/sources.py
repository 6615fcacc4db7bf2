"""A SOURCE, as the commands name it: a replay's folder, or a running tracker's URL."""

import re
from pathlib import Path

from tracker.archive.questions import Questions
from tracker.archive.remote import Remote
from tracker.errors import UserError
from tracker.files.results import ARCHIVE, EVENTS


def is_url(source: str) -> bool:
    return bool(re.match(r"https?://", source, re.IGNORECASE))


def folder_at(source: str | Path) -> Path:
    folder = Path(source)
    if not any((folder / name).is_file() for name in (ARCHIVE, EVENTS)):
        raise UserError(f"{source} is neither the folder of a replay nor a URL such as http://localhost:8080")
    return folder


def open_source(source: str | Path, token: str = "") -> Questions:
    if is_url(str(source)):
        return Remote(str(source), token)
    if (path := folder_at(source) / ARCHIVE).exists():
        from tracker.archive.store import Archive

        return Archive(path)
    from tracker.archive.from_results import StandIn

    return StandIn(path.parent)
