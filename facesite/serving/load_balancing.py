"""Shares one listening socket evenly between processes.

Left to the system, whichever process wakes first takes a whole burst of connections. A camera stays for minutes,
so one core would then be overloaded while another idles.
"""

import select
import socket
import time
from collections.abc import MutableSequence

UNAVAILABLE_LOAD = 2**30  # the load of a process that is starting or has ended
HANDOFF_TIMEOUT_SECONDS = 0.25  # after this long, a busier process takes the connection after all
RECOUNT_SECONDS = 0.05
IDLE_SECONDS = 0.5  # a process with no connections has none to recount


def accept_if_least_loaded(listener: socket.socket, loads: MutableSequence[int], index: int) -> socket.socket | None:
    """The next connection if it is for this process. Returns soon either way, so that the caller can recount."""
    if not select.select([listener], [], [], RECOUNT_SECONDS if loads[index] else IDLE_SECONDS)[0]:
        return None
    deadline = time.monotonic() + HANDOFF_TIMEOUT_SECONDS
    while loads[index] > min(loads) and time.monotonic() < deadline:
        time.sleep(0.001)
        if not select.select([listener], [], [], 0)[0]:
            return None
    try:
        return listener.accept()[0]
    except BlockingIOError, ConnectionAbortedError:
        return None
