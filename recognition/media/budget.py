"""A memory budget that processes share through lock files, which the system releases however a process ends."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

# What one lock file stands for. Both values are coarse, because each attempt on a lock costs a millisecond of CPU.
UNIT_BYTES = 256 * 2**20
POLL_INTERVAL_SECONDS = 0.1
# Long enough for simultaneous reservations that do not wait, which hold the admission lock only briefly.
ADMISSION_TIMEOUT_SECONDS = 0.25


class BudgetExhaustedError(Exception):
    """Other reservations hold too much of the budget."""


@dataclass(frozen=True)
class MemoryBudget:
    lock_directory: Path
    total_bytes: int

    @contextmanager
    def reserve_bytes(self, byte_count: int, *, blocking: bool) -> Iterator[None]:
        """Hold `byte_count` bytes during the block, or the whole budget if that is less.

        A `blocking` reservation waits, and takes precedence over all that are not blocking, which raise
        BudgetExhaustedError.
        """
        unit_count = math.ceil(min(byte_count, self.total_bytes) / UNIT_BYTES)
        admission_lock = FileLock(self.lock_directory / "admission.lock")
        try:
            admission_lock.acquire(-1 if blocking else ADMISSION_TIMEOUT_SECONDS)
        except Timeout:
            raise BudgetExhaustedError from None
        with ExitStack() as acquired_units:
            try:
                # Only the holder of the admission lock has a partial reservation, so there is no deadlock.
                while unit_count := unit_count - self._acquire_free_units(unit_count, acquired_units):
                    if not blocking:
                        raise BudgetExhaustedError
                    time.sleep(POLL_INTERVAL_SECONDS)
            finally:
                admission_lock.release()
            yield

    def _acquire_free_units(self, max_count: int, acquired_units: ExitStack) -> int:
        """Add up to `max_count` locks to `acquired_units`, and return how many."""
        count = 0
        for index in range(self.total_bytes // UNIT_BYTES):
            with suppress(Timeout):
                acquired_units.enter_context(FileLock(self.lock_directory / f"{index}.lock", blocking=False))
                count += 1
            if count == max_count:
                break
        return count
