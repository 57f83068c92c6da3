"""What every kernel file uses."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tsdpc.kernels.lanes import LANES, Lanes, load, store

Integer: TypeAlias = Any
"""Of any width or sign: numba compiles a version for each."""
Bytes: TypeAlias = NDArray[np.uint8]
Shorts: TypeAlias = NDArray[np.int16]
Ints: TypeAlias = NDArray[np.int32]
# Unsigned, because numba then skips its test for a negative index.
Indices: TypeAlias = NDArray[np.uint32]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Only other kernels call these, so the wrappers for Python would be wasted compile time.
_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel: Callable[[_Function], _Function] = njit(**_OPTIONS)
inline: Callable[[_Function], _Function] = njit(forceinline=True, _nrt=False, **_OPTIONS)
"""For the helpers of inner loops. They cannot allocate, and so count no references."""


@inline
def padded(count: int) -> int:
    """Round up to whole sets of lanes."""
    return (count + LANES - 1) // LANES * LANES


@inline
def add_to(table: Floats, index: tuple[int, int], values: Lanes) -> None:
    store(table, index, load(table, index) + values)


@kernel
def aligned_zeros(rows: int, columns: int) -> Floats:
    """Allocate a table whose rows are whole sets of lanes that straddle no cache lines."""
    size = rows * padded(columns)
    memory = np.zeros(size + LANES, np.float32)
    skip = -np.int64(memory.ctypes.data // 4) % LANES
    return memory[skip : skip + size].reshape(rows, padded(columns))
