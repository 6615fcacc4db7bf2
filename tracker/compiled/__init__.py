"""The decorators that compile hot loops. Compiled code allocates nothing and checks no bounds.

With `NUMBA_DISABLE_JIT=1` it all runs as plain Python. With `STOCK_NUMBA=1` it is compiled without the three hooks into
Numba's private parts, to the same results: `python -m benchmarks.stock_numba` checks that. A hook stays only while it
saves 15% of a replay or half of the compile time. Two are `pipeline` and `bundles`. The third is `_nrt`, which turns
reference counts off: it saves 72% of the CPU time that `Tracker` takes for 20,000 headlines, and `bundles` needs it.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from tracker.compiled.bundles import pass_by_address
from tracker.compiled.pipeline import KernelCompiler, StepCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

Array = NDArray[Any]
# One element of an array whose type `layout.record` made. Its fields are attributes.
Record = Any

_IS_STOCK = os.environ.get("STOCK_NUMBA") == "1"
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_PACKAGE = Path(__file__).parent.parent
# Of the packages that have compiled code: the module, and the names, of which some may be modules too.
_IMPORT = re.compile(
    r"^from tracker\.((?:compiled|linalg|text|topics|names|storage)[\w.]*) import (\([^)]*|.*)", re.MULTILINE
)

declared: set[Callable[..., Any]] = set()  # the kernels and steps that have been imported


def kernel(function: Function, *, nogil: bool = True) -> Function:
    """Compile a loop that Python calls. It can't allocate arrays: the caller hands them in."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # hashes wrap round
    declared.add(function)
    options = _OPTIONS | {"nogil": nogil}
    if not _IS_STOCK:
        # Nothing is allocated, so nothing needs a reference count.
        options |= {"_nrt": False, "pipeline_class": KernelCompiler}
        for kind in function.__annotations__.values():
            pass_by_address(kind)
    # Numba checks a cached kernel against its own file alone, though the steps that it calls are part of it. It files
    # the kernel under this name.
    function.__qualname__ += "_" + source_stamp(_PACKAGE, Path(function.__code__.co_filename))
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder for the cache is writable, so each process compiles for itself
        return cast(Function, numba.njit(**options)(function))


def brief_kernel(function: Function) -> Function:
    """One that is called for each text. Letting other threads in would cost more than the call."""
    return kernel(function, nogil=False)


def step(function: Function) -> Function:
    """Let compiled code call a function. Called from Python, it runs as Python.

    Its numbers have the types that it declares, so a `float` has 64 bits though the caller's had 32.
    """
    declared.add(function)
    kinds = dict(function.__annotations__)
    is_slicing = kinds.pop("return", None) is Array
    numbers = {name: _SCALARS[kind] for name, kind in kinds.items() if kind in _SCALARS}
    options = _OPTIONS | {"no_cpython_wrapper": True, "locals": numbers}
    if not _IS_STOCK:
        # Numba returns part of an array only with reference counts on. A kernel's arrays have none to update.
        options |= {"_nrt": is_slicing, "forceinline": is_slicing, "pipeline_class": StepCompiler}
    return cast(Function, register_jitable(**options)(function))


def entry_point(compiled: Function, *arguments: Any) -> Function:
    """A kernel for arguments of these types alone. Numba takes longer to work out a model's type than a text takes."""
    if numba.config.DISABLE_JIT:
        return compiled
    return cast(Function, cast(Any, compiled).compile(tuple(map(numba.typeof, arguments))))


def source_stamp(root: Path, file: Path) -> str:
    """Of the files that a kernel may take steps or constants from: its own, and all that this imports."""
    files = [file]
    for each in files:
        files += [imported for imported in _source(root, each)[1] if imported not in files]
    digests = [_source(root, each)[0] for each in files]
    return hashlib.sha256(repr((numba.config.BOUNDSCHECK, _IS_STOCK, digests)).encode()).hexdigest()[:16]


@cache
def _source(root: Path, file: Path) -> tuple[bytes, list[Path]]:
    """Its digest, and the files that it imports."""
    code, imported = file.read_bytes(), []
    for module, names in _IMPORT.findall(code.decode()):
        path = root.joinpath(*module.split("."))
        if path.is_dir():
            imported += [path / "__init__.py", *(path / f"{name}.py" for name in re.findall(r"\w+", names))]
        else:
            imported.append(path.with_suffix(".py"))
    return hashlib.sha256(code).digest(), [each for each in dict.fromkeys(imported) if each.is_file()]
