"""A running job's hold on its row."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from django.db import Error, connection
from django.utils import timezone

from gallery.revisions import lock_gallery
from recognition.training.jobs import LEASE_DURATION, filter_leased_job
from recognition.training.models import Job

RENEWAL_SECONDS = LEASE_DURATION.total_seconds() / 4
PROGRESS_SECONDS = 0.25


class LeaseLostError(Exception):
    """The job was cancelled, or another worker has taken it over."""


class Lease:
    """Renews itself from a thread, since one step of the linear algebra can outlast it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._ended = threading.Event()
        self._reported = 0.0

    def __enter__(self) -> Self:
        threading.Thread(target=self._renew, name="lease", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()

    def start_stage(self, message: str, start: int, end: int) -> Callable[[float], None]:
        """Announces a stage that spans these percentages. Returns a function to report the share done."""

        def progress(share: float) -> None:
            if time.monotonic() - self._reported > PROGRESS_SECONDS:
                self._write(percent=round(start + share * (end - start)))

        self._write(message=message, percent=start)
        return progress

    @contextmanager
    def lock_for_commit(self) -> Iterator[None]:
        """A transaction for the job's result, which only the holder of the lease may enter."""
        with lock_gallery():
            self._write()
            yield

    def _write(self, **values: object) -> None:
        self._reported = time.monotonic()
        if not filter_leased_job(self.job).update(due=timezone.now() + LEASE_DURATION, **values):
            raise LeaseLostError

    def _renew(self) -> None:
        while not self._ended.wait(RENEWAL_SECONDS):
            with suppress(Error, LeaseLostError):  # the job itself finds out at its next step
                self._write()
            connection.close()
