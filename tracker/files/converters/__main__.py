"""The converter's process: KIND FILE FOLDER WANTED. It writes files 0, 1, ... and prints their names."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from isal import igzip

from tracker.errors import UserError
from tracker.files.converters.running import MAX_MEMORY, NO_TEXTS, REFUSED
from tracker.files.source import EXPANSION_GRACE, MAX_EXPANSION, NoTextsError


def _cap_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such cap, and a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def _write(parts: Iterator[tuple[str, Iterable[bytes]]], folder: Path, room: int) -> list[str]:
    names: list[str] = []
    for name, blocks in parts:
        with igzip.open(folder / str(len(names)), "wb", compresslevel=1) as file:  # type: ignore[no-untyped-call]
            for block in blocks:
                if (room := room - len(block)) < 0:
                    raise UserError(f"unpacks to more than {MAX_EXPANSION} times its size. Export it as CSV.")
                file.write(block)
        names.append(name)
    return names


def main(kind: str, file: str, folder: str, wanted: str) -> tuple[int, object]:
    _cap_memory()
    room = max(4 * EXPANSION_GRACE, MAX_EXPANSION * Path(file).stat().st_size)
    try:
        return 0, _write(import_module(f"{__package__}.{kind}").parts(Path(file), wanted), Path(folder), room)
    except UserError as error:
        return NO_TEXTS if isinstance(error, NoTextsError) else REFUSED, str(error)
    except MemoryError:
        raise
    except Exception as error:  # each library has its own for a damaged file
        return REFUSED, f"can't be read as a {kind} file: {error!s:.300}"


if __name__ == "__main__":
    code, answer = main(*sys.argv[1:])
    print(json.dumps(answer))
    sys.exit(code)
