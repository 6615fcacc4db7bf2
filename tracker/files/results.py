"""A replay's output folder. Its checkpoint notes how long each file was, so what a crash left after that can go."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Self

import filelock
import msgspec

from tracker.errors import UserError
from tracker.files.reader import Rejection
from tracker.records import Update
from tracker.storage.atomic import opened, replacing, sync
from tracker.storage.checkpoint import FILE_NAME, Checkpoint

ASSIGNMENTS, EVENTS, REJECTED, REPORT = "assignments.jsonl", "events.jsonl", "rejected.jsonl", "report.html"
ARCHIVE = "archive.sqlite"
_LOCK = ".lock"


class Results:
    """No result in the folder changes before the first write, so a file that can't be read costs no earlier run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.report, self.checkpoint = folder / REPORT, folder / FILE_NAME
        self.archive = folder / ARCHIVE
        self._kept: dict[str, int] | None = None
        self._files: dict[str, BinaryIO] = {}
        self._encode = msgspec.json.Encoder().encode_lines
        self._open_files = ExitStack()

    def __enter__(self) -> Self:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._open_files.enter_context(filelock.FileLock(self.folder / _LOCK, blocking=False))
        except filelock.Timeout:
            raise UserError(f"Another replay or command is writing to {self.folder}.") from None
        except OSError as error:
            raise UserError(f"Can't use {self.folder} as the output folder: {error.strerror}") from None
        return self

    def __exit__(self, *exception: object) -> None:
        self._open_files.close()

    def require_unused(self) -> None:
        """An attempt that only rejected records is no run."""
        if any(self._size(name) for name in (ASSIGNMENTS, EVENTS, REPORT, FILE_NAME)):
            raise UserError(
                f"{self.folder} holds an earlier run. "
                "Add --resume to go on from it, --overwrite to replace it, or choose another folder."
            )

    def earlier(self) -> Checkpoint:
        if not self.checkpoint.exists():
            raise UserError(
                f"{self.folder} holds no checkpoint to resume from. Start afresh with --overwrite in place of --resume."
            )
        return Checkpoint.load(self.checkpoint)

    def keep(self, sizes: dict[str, int]) -> None:
        """Append to the files as they were at these sizes. One that has been moved away starts again."""
        self._kept = {name: sizes.get(name, self._size(name)) for name in (ASSIGNMENTS, EVENTS, REJECTED)}
        for name, size in self._kept.items():
            if not self._size(name):
                self._kept[name] = 0
            elif self._size(name) < size or not self._line_ends_at(name, size):
                raise UserError(
                    f"{self.folder / name} has been changed since the checkpoint. Restore it, or move it away."
                )

    def write(self, update: Update, rejections: Sequence[Rejection] = ()) -> None:
        files = self._files or self._open()
        rejected = list(map(_without_credentials, rejections))
        for name, records in ((EVENTS, update.events), (ASSIGNMENTS, update.assignments), (REJECTED, rejected)):
            if records:
                files[name].write(self._encode(records))
                files[name].flush()

    def sync(self) -> dict[str, int]:
        """The files' sizes, once they are safely on disk."""
        for file in (self._files or self._open()).values():
            sync(file)
        return {name: file.tell() for name, file in self._files.items()}

    def rewrite(self, name: str, change: Callable[[bytes], bytes]) -> None:
        """Replace each line of a file, which must have been opened."""
        path = self.folder / name
        self._files[name].close()
        with replacing(path) as draft, path.open("rb") as lines:
            draft.writelines(map(change, lines))
        self._files[name] = self._open_files.enter_context(opened(path, "ab"))

    def _open(self) -> dict[str, BinaryIO]:
        if self._kept is None:
            for name in (FILE_NAME, ASSIGNMENTS, EVENTS, REJECTED, REPORT, ARCHIVE, f"{ARCHIVE}-wal", f"{ARCHIVE}-shm"):
                (self.folder / name).unlink(missing_ok=True)
        for name in (ASSIGNMENTS, EVENTS, REJECTED):
            file = self._files[name] = self._open_files.enter_context(opened(self.folder / name, "ab"))
            file.seek(file.truncate(self._kept[name] if self._kept else 0))
        return self._files

    def _size(self, name: str) -> int:
        path = self.folder / name
        return path.stat().st_size if path.exists() else 0

    def _line_ends_at(self, name: str, size: int) -> bool:
        with (self.folder / name).open("rb") as file:
            file.seek(max(size - 1, 0))
            return not size or file.read(1) == b"\n"


def _without_credentials(rejection: Rejection) -> Rejection:
    """The folder gets passed around. Numbers stay, as they may be the id or the time that needs mending."""
    from tracker.text.masking import mask_credentials  # it loads Numba, which a refusal of the folder needn't wait for

    reason, content = map(mask_credentials, (rejection.reason, rejection.content))
    return msgspec.structs.replace(rejection, reason=reason, content=content)
