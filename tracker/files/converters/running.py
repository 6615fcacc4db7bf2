"""Running a converter, and the limits that it is held to."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tracker.errors import UserError
from tracker.files.source import File, NoTextsError

MAX_MEMORY = 2**30
MAX_BYTES = {"workbook": 2**28, "parquet": 2**34, "feed": 2**25}
REFUSED, NO_TEXTS = 10, 11  # a converter's exit codes, with the reason as its output
_SECONDS, _BYTES_A_SECOND = 60, 2**19


@contextmanager
def converted(file: File, kind: str, blocks: Iterable[bytes], wanted: str = "") -> Iterator[dict[str, File]]:
    """Temporary files: each sheet as CSV by its name, or JSON Lines under no name. `blocks` serve if it has no path.

    `wanted` is a workbook's sheet, or a Parquet file's column of vectors.
    """
    with TemporaryDirectory(prefix="tracker-") as folder:
        path = file.path or _copied(blocks, Path(folder, "input"), MAX_BYTES[kind])
        if (size := path.stat().st_size) > MAX_BYTES[kind]:
            raise UserError(f"{file.name} is above the limit of {MAX_BYTES[kind] >> 20:,} MiB for a {kind} file.")
        names = _run(file.name, _SECONDS + size // _BYTES_A_SECOND, kind, str(path), folder, wanted)
        paths = {name: Path(folder, str(number)) for number, name in enumerate(names)}
        yield {
            name: file._replace(size=each.stat().st_size, open=partial(each.open, "rb"), path=each, packed_size=None)
            for name, each in paths.items()
        }


def _copied(blocks: Iterable[bytes], path: Path, limit: int) -> Path:
    with path.open("wb") as copy:
        for block in blocks:
            copy.write(block)
            if copy.tell() > limit:
                break
    return path


def _run(name: str, seconds: int, *arguments: str) -> list[str]:
    command = [sys.executable, "-P", "-m", "tracker.files.converters", *arguments]
    # Arrow's own allocator reserves more at its start than the cap allows.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "ARROW_DEFAULT_MEMORY_POOL": "system"}
    environment |= {"OPENBLAS_NUM_THREADS": "1"}
    try:
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UserError(f"{name} takes more than {seconds:,} s to open. Export it as CSV or JSON Lines.") from None
    if child.returncode in (REFUSED, NO_TEXTS):
        raise (NoTextsError if child.returncode == NO_TEXTS else UserError)(f"{name} {json.loads(child.stdout)}")
    if child.returncode:
        raise UserError(
            f"{name} is damaged, or needs more than {MAX_MEMORY >> 30} GiB to open. Export it as CSV or JSON Lines."
        )
    return list(json.loads(child.stdout))
