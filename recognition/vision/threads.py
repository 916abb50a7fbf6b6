"""Keep the numerical libraries from starting thread pools of their own."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    """Our arrays are small: a pool costs more to wake than it saves, and starves other cameras."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """The same for NumPy alone, and only for a while, in a program that also has large matrices to multiply."""
    with threadpool_limits(1):
        yield
