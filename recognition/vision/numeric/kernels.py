"""The one way in which per-pixel loops are compiled."""

from collections.abc import Callable
from typing import cast

import numba


def kernel[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads scale.

    Index an array for its rows. Looping over it or unpacking it hides that they are contiguous, so nothing vectorises.
    """
    compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function)
    return cast(Callable[Arguments, Result], compiled)
