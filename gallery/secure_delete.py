"""Takes deleted rows out of SQLite's files.

`secure_delete` zeroes a row where it lies, but two kinds of copy survive it: older pages in the write-ahead log,
and fragments left behind when SQLite rebalanced a page (about one name in a thousand). Truncating the log removes
the first kind, and only VACUUM removes the second.
"""

import time
from typing import Any

from django.db import connection, transaction
from django.dispatch import receiver

from gallery.models import PendingVacuum
from gallery.signals import maintenance_tick

# Up to this size VACUUM takes well under a second, so an erasure waits for it. A worker sees to larger files.
MAX_INLINE_VACUUM_BYTES = 64 * 2**20
# Truncating waits for readers and holds up writers meanwhile, so it gives up soon and a worker tries again.
CHECKPOINT_TIMEOUT_MS = 1000
# VACUUM holds up writers too, so a worker rests this many times as long as it took.
COOLDOWN_FACTOR = 20

_cooldown_until = 0.0


def secure_delete_after_commit(*, erasure: bool = False) -> None:
    """Call this in any transaction that deletes a face or a name. Only an erasure is worth vacuuming a large file."""
    if connection.vendor != "sqlite":
        return
    is_quick = file_size() <= MAX_INLINE_VACUUM_BYTES
    if erasure or is_quick:
        PendingVacuum.objects.create()  # a row, so that the duty outlives a crash
    transaction.on_commit(run_pending_vacuum if erasure and is_quick else truncate_log, robust=True)


def run_pending_vacuum() -> None:
    last = PendingVacuum.objects.order_by("pk").last()
    if last is None:
        return
    run("VACUUM")
    if truncate_log():
        PendingVacuum.objects.filter(pk__lte=last.pk).delete()


@receiver(maintenance_tick)
def vacuum_in_background(**kwargs: Any) -> None:
    global _cooldown_until
    started = time.monotonic()
    if connection.vendor == "sqlite" and started >= _cooldown_until:
        try:
            run_pending_vacuum()
        finally:
            _cooldown_until = started + (time.monotonic() - started) * COOLDOWN_FACTOR


def truncate_log() -> bool:
    usual_patience = run("PRAGMA busy_timeout")
    run(f"PRAGMA busy_timeout = {CHECKPOINT_TIMEOUT_MS}")
    try:
        return not run("PRAGMA wal_checkpoint(TRUNCATE)")  # it reports "busy" instead of raising
    finally:
        run(f"PRAGMA busy_timeout = {usual_patience}")


def file_size() -> int:
    return run("PRAGMA page_count") * run("PRAGMA page_size")


def run(statement: str) -> int:
    with connection.cursor() as cursor:
        row = cursor.execute(statement).fetchone()
    return row[0] if row else 0
