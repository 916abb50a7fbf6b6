"""Spread a long run of photos over the cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

# Past this, the Python between the vision core's calls is the limit.
THREAD_COUNT = min(os.process_cpu_count() or 1, 8)


def map_in_threads[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like map, in threads. It runs only a little ahead, to bound memory."""
    with ThreadPoolExecutor(THREAD_COUNT) as pool:
        yield from pool.map(work, items, buffersize=8 * THREAD_COUNT)


def lower_process_priority() -> None:
    """Lower this process's priority, where the system has such a thing."""
    if hasattr(os, "nice"):
        os.nice(5)
