"""Makes the database ready for use. Every command and server does this first."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from facesite.models import SharedKey

MIGRATION_LOCK = 0xFACE  # any number that all machines agree on


def prepare_database() -> None:
    if needs_migrating():
        with acquire_migration_lock():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    if connection.vendor != "sqlite":
        # Machines share a database but no disk, so the first one's key becomes everyone's.
        settings.SECRET_KEY = SharedKey.objects.get_or_create(pk=1, defaults={"value": settings.SECRET_KEY})[0].value


def needs_migrating() -> bool:
    # Two processes that both switch a new SQLite file to WAL would fail without waiting for each other.
    with FileLock(settings.DATA_DIR / "migration.lock"):
        connection.ensure_connection()
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def acquire_migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # which releases the lock
