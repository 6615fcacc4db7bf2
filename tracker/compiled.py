"""The decorators that compile hot loops."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numpy.typing import NDArray

from tracker.bundles import pass_by_address

Function = TypeVar("Function", bound=Callable[..., Any])

Array = NDArray[Any]
# One element of a structured array. Compiled code reads its fields as attributes.
Record = Any

# Kernels allocate nothing, so they need no reference counts, which would cost more than their work.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It can't allocate arrays: the caller hands them in."""
    for kind in function.__annotations__.values():
        if hasattr(kind, "_fields"):
            pass_by_address(kind)
    dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    # Numba checks a cached kernel against its own file alone, though the steps that it calls are part of it.
    dispatcher._cache._cache_file._source_stamp = _source_stamp(Path(function.__code__.co_filename).parent)
    dispatcher._compiler.compile = _uncollected()(dispatcher._compiler.compile)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    # Numba returns part of an array only with reference counts on. A kernel's arrays have none to update.
    options = _OPTIONS | {"_nrt": function.__annotations__.get("return") is Array, "no_cpython_wrapper": True}
    dispatcher = numba.njit(pipeline_class=_StepCompiler, **options)(function)
    template_for = dispatcher.get_call_template
    declared = [_SCALARS.get(kind) for name, kind in function.__annotations__.items() if name != "return"]
    # Going by the annotations, it is compiled once, not again for each constant or integer width that it is given.
    dispatcher.get_call_template = lambda given, named: template_for(
        [fixed or kind for fixed, kind in zip(declared, given, strict=True)], named
    )
    return cast(Function, dispatcher)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Compiling makes millions of objects, which the garbage collector would go through again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba links, optimises and assembles each function with all that it calls. Here, only kernels go through that."""

    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            libraries, module = [self], self._final_module.clone()
            for library in libraries:
                if isinstance(library, _StepLibrary):
                    libraries += [each for each in dict.fromkeys(library._linking_libraries) if each not in libraries]
            # The linker leaves out those of Numba's own functions that nothing calls yet, so they come last.
            for library in sorted(libraries[1:], key=lambda each: not isinstance(each, _StepLibrary)):
                is_step = isinstance(library, _StepLibrary)
                module.link_in(library._final_module if is_step else library._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"
            self._shared_module = module
        return self._shared_module


class _StepCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # Numba files a function under its entry point, for which any new built-in method will do.
        stand_in = object().__sizeof__
        self.state.targetctx.insert_user_function(stand_in, result.fndesc, [result.library])
        return result._replace(entry_point=stand_in)


@cache
def _source_stamp(package: Path) -> str:
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for path in sorted({*package.glob("*.py"), *Path(__file__).with_name("linalg").glob("*.py")}):
        if b"tracker.compiled" in (source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()
