"""The decorators that compile hot loops."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Array = NDArray[Any]
# One element of a structured array. Compiled code reads its fields as attributes.
Record = Any

# Kernels allocate nothing, so they need no reference counts, which would cost more than their work.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It can't allocate arrays: the caller hands them in."""
    dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    # Numba checks a cached kernel against its own file alone, though the steps that it calls are part of it.
    dispatcher._cache._cache_file._source_stamp = _source_stamp(Path(function.__code__.co_filename).parent)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def _source_stamp(package: Path) -> str:
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for path in sorted({*package.glob("*.py"), *Path(__file__).with_name("linalg").glob("*.py")}):
        if b"tracker.compiled" in (source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()
