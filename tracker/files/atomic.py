"""Writing a file so that a crash leaves the old one or the new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tracker.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file takes the path's place when the block ends without an error. A device or pipe is written directly."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}") from None
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)  # what was private stays so
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
