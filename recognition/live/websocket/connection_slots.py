"""The limit on cameras per address, shared by a machine's web processes.

Each open camera is an empty file. Rows would do too, but then no camera could open while the
database was locked by a write.
"""

import ipaddress
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from django.conf import settings
from django.utils.crypto import salted_hmac

MAX_CONNECTIONS_PER_ADDRESS = 64


@contextmanager
def acquire_connection_slot(address: str) -> Iterator[bool]:
    """Counts a camera for the length of the block, and says whether it is within the limit."""
    owner = salted_hmac("camera seat", _get_client_network(address), algorithm="sha256").hexdigest()[:16]
    slot = _get_slot_directory() / f"{owner}_{_get_process_identity(os.getpid())}_{uuid.uuid4().hex}"
    try:
        # A full disk must not switch the cameras off.
        with suppress(OSError):
            slot.parent.mkdir(exist_ok=True)
            slot.touch()
        yield len(list(slot.parent.glob(f"{owner}_*"))) <= MAX_CONNECTIONS_PER_ADDRESS
    finally:
        slot.unlink(missing_ok=True)


def release_stale_slots() -> None:
    """Frees the seats of processes that were killed."""
    for slot in _get_slot_directory().glob("*_*-*_*"):
        mark = slot.name.split("_")[1]
        if mark != _get_process_identity(int(mark.split("-")[0])):
            slot.unlink(missing_ok=True)


def _get_slot_directory() -> Path:
    return settings.DATA_DIR / "cameras"


def _get_process_identity(pid: int) -> str | None:
    """Includes the time of birth, because a restarted container hands out the same ids again."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else f"{pid}-{process.create_time():.2f}"
    except psutil.Error:
        return None


def _get_client_network(address: str) -> str:
    """One IPv6 subscriber holds a whole /64, so that counts as one address."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
