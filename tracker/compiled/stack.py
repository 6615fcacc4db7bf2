"""Small arrays that live on the stack, since compiled code allocates nothing."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

_ALIGNMENT = 64


def local_array(length: int, element: Any) -> NDArray[Any]:
    """Like `np.empty`, for a constant length. It lasts until the calling function returns, so never return it."""
    return np.zeros(length, element)


@type_callable(local_array)  # type: ignore[untyped-decorator]
def _typing(_context: Any) -> Any:
    def result(length, element):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        return types.Array(element.dtype, 1, "C") if isinstance(length, types.IntegerLiteral) else None

    return result


@lower_builtin(local_array, types.IntegerLiteral, types.Any)  # type: ignore[untyped-decorator]
def _reserve(context: Any, builder: Any, signature: Any, _arguments: Any) -> Any:
    kind, length = signature.return_type, signature.args[0].literal_value
    element = context.get_data_type(kind.dtype)
    width = context.get_abi_sizeof(element)
    # Numba's `alloca_once` clears a record byte by byte, which takes LLVM seconds to put together again.
    with builder.goto_entry_block():
        memory = builder.alloca(element, cgutils.intp_t(length))
        cgutils.memset(builder, memory, cgutils.intp_t(width), 0)
    memory.align = _ALIGNMENT
    array = context.make_array(kind)(context, builder)
    shape, strides = [cgutils.intp_t(length)], [cgutils.intp_t(width)]
    context.populate_array(array, data=memory, shape=shape, strides=strides, itemsize=strides[0], meminfo=None)
    return array._getvalue()
