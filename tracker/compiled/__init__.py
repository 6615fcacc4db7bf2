"""The decorators that compile hot loops.

Compiled code allocates nothing, checks no bounds, and counts no index from the end.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

from tracker.compiled.bundles import pass_by_address
from tracker.compiled.pipeline import KernelCompiler, StepCompiler, compiling

Function = TypeVar("Function", bound=Callable[..., Any])

Array = NDArray[Any]
# One element of a structured array. Compiled code reads its fields as attributes.
Record = Any

# Kernels allocate nothing, so they need no reference counts, which would cost more than their work.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_HERE = Path(__file__).parent


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It can't allocate arrays: the caller hands them in."""
    for kind in function.__annotations__.values():
        if hasattr(kind, "_fields"):
            pass_by_address(kind)
    dispatcher = numba.njit(cache=True, nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    # Numba checks a cached kernel against its own file alone, though the steps that it calls are part of it.
    # It checks the version before it unpickles anything, so another release's classes are never looked for.
    index, stamp = dispatcher._cache._cache_file, _source_stamp(Path(function.__code__.co_filename).parent)
    index._version = index._source_stamp = numba.__version__, stamp
    dispatcher._compiler.compile = compiling()(dispatcher._compiler.compile)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    # Numba returns part of an array only with reference counts on. A kernel's arrays have none to update.
    is_slicing = function.__annotations__.get("return") is Array
    options = _OPTIONS | {"_nrt": is_slicing, "forceinline": is_slicing, "no_cpython_wrapper": True}
    dispatcher = numba.njit(pipeline_class=StepCompiler, **options)(function)
    template_for = dispatcher.get_call_template
    declared = [_SCALARS.get(kind) for name, kind in function.__annotations__.items() if name != "return"]
    # Going by the annotations, it is compiled once, not again for each constant or integer width that it is given.
    dispatcher.get_call_template = lambda given, named: template_for(
        [fixed or kind for fixed, kind in zip(declared, given, strict=True)], named
    )
    return cast(Function, dispatcher)


@cache
def _source_stamp(package: Path) -> str:
    """Of all the files that a package's kernels may take steps or constants from."""
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for folder in sorted({package, _HERE, _HERE.with_name("linalg"), _HERE.with_name("text")}):
        for path in sorted(folder.glob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
