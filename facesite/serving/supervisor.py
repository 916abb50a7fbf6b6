"""Runs the site's processes, restarts any that dies, and leaves none behind."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import django

from facesite.loading import suspend_garbage_collection

# A fresh interpreter: the same on every system, and no inherited database connection or thread.
PROCESS_CONTEXT = multiprocessing.get_context("spawn")
GRACE_SECONDS = 4
RESTART_PAUSE_SECONDS = 2
MAX_DEFAULT_WORKERS = 8  # each holds its own copy of the gallery

logger = logging.getLogger(__name__)


def get_default_worker_count() -> int:
    return min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKERS)


class SupervisedProcess:
    """A process that calls `target` ("module:function") once Django is set up."""

    def __init__(self, name: str, target: str, *arguments: Any, on_exit: Callable[[], None] = lambda: None) -> None:
        self.name = name
        self.arguments = (target, *arguments)
        self.on_exit = on_exit
        self.start()

    def start(self) -> None:
        self.process = PROCESS_CONTEXT.Process(target=run_child, args=self.arguments, name=self.name)
        self.process.start()
        self.started = time.monotonic()

    def restart_if_exited(self) -> None:
        if self.process.is_alive():
            return
        self.on_exit()
        if time.monotonic() - self.started > RESTART_PAUSE_SECONDS:
            logger.warning("The %s ended with code %s. Starting another.", self.name, self.process.exitcode)
            self.process.close()
            self.start()


def stop_processes(children: list[SupervisedProcess]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))
        child.process.kill()
        child.process.join()


def run_child(target: str, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the supervisor acts on it
    threading.Thread(target=exit_with_parent, daemon=True).start()
    with suspend_garbage_collection():
        django.setup()
        run = resolve_name(target)
    run(*arguments)


def exit_with_parent() -> None:
    """Waits on a pipe that the system closes however the parent ends, kill -9 included."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
