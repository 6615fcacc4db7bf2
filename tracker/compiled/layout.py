"""A short way to write the element types of structured arrays."""

from typing import Any

import numpy as np

i1, i2, i4, i8, f4, f8, flag = np.int8, np.int16, np.int32, np.int64, np.float32, np.float64, np.bool_
u1, u2, u4, u8 = np.uint8, np.uint16, np.uint32, np.uint64


def record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)
