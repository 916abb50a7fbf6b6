"""A backup is a SQLite file with the site's own tables, whichever database the site runs on.

So the migrations that upgrade a site also upgrade an old backup, and the format needs no version of its own.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from tqdm import tqdm

from facesite.models import Invitation, Submission
from gallery.decisions.enforcement import enforce_decisions, read_site_entries
from gallery.decisions.inference import infer_decisions
from gallery.errors import OperationRejectedError
from gallery.interruptions import ignore_interrupts
from gallery.models import Erasure, PendingVacuum, Person, PrivacyDecision
from gallery.revisions import lock_gallery, record_change
from gallery.secure_delete import secure_delete_after_commit
from recognition.training.models import Job

FILE = "backup"  # the connection's alias
BATCH = 20  # rows; a stored version can be megabytes
# SQLite's name for a temporary database. Its file is unlinked as it is opened, so not even `kill -9` leaves a copy.
ANONYMOUS_DATABASE = "file:"
DAMAGED_MESSAGE = "That file is damaged, or is not a Facesite backup. Nothing was changed."


@dataclass(frozen=True)
class RestoreSummary:
    person_count: int
    reapplied_decision_count: int


def get_backup_models() -> list[type[Model]]:
    """Not sessions, keys or work in hand; and not strangers' faces, which must expire."""
    ours = [model for label in ("gallery", "training", "api") for model in apps.get_app_config(label).get_models()]
    return [User, Invitation, *(model for model in ours if model not in (Erasure, PendingVacuum, Job))]


def create_backup(target: Path) -> int:
    """Writes the file whole or not at all, while the site runs. Returns the number of people in it."""
    # Not hidden: if a crash leaves it behind, an admin who deletes old backups must find it.
    with TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.unfinished-") as directory:
        partial = Path(directory) / "backup"
        partial.touch(mode=0o600)
        with opened(partial):
            call_command("migrate", database=FILE, verbosity=0, skip_checks=True)
            with snapshot(), transaction.atomic(using=FILE):
                copy_rows(DEFAULT_DB_ALIAS, FILE)
            people = Person.objects.using(FILE).count()
        ignore_interrupts()
        partial.replace(target)
    return people


def restore_backup(source: Path) -> RestoreSummary:
    """Replaces the whole site in one transaction, and reapplies the privacy decisions that it made since the backup."""
    with opened(ANONYMOUS_DATABASE):
        load_backup(source)  # upgrading changes the database, so it works on a copy
        check_backup()
        has_ledger = PrivacyDecision._meta.db_table in connections[FILE].introspection.table_names()
        call_command("migrate", database=FILE, verbosity=0, skip_checks=True)
        with lock_gallery():
            if not has_ledger:
                infer_decisions(FILE)
            site_entries = read_site_entries(FILE)
            empty_site()
            copy_rows(FILE, DEFAULT_DB_ALIAS)
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), get_backup_models()):
                    cursor.execute(statement)
            reapplied_decision_count = enforce_decisions(site_entries)
            record_change()
            secure_delete_after_commit(erasure=True)
            ignore_interrupts()
    return RestoreSummary(Person.objects.count(), reapplied_decision_count)


def load_backup(source: Path) -> None:
    source.open("rb").close()  # raises an OSError with the cause, which SQLite would not give
    connections[FILE].ensure_connection()
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?immutable=1", uri=True)) as backup:
            backup.backup(connections[FILE].connection)
    except sqlite3.OperationalError as error:  # such as a full temporary directory
        raise OperationRejectedError(f"The backup could not be copied ({error}). Nothing was changed.") from error
    except sqlite3.DatabaseError as error:
        raise OperationRejectedError(DAMAGED_MESSAGE) from error


def check_backup() -> None:
    try:
        with connections[FILE].cursor() as cursor:
            intact = cursor.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        loader = MigrationLoader(connections[FILE])
    except DatabaseError:
        intact = False
    if not intact or ("gallery", "0001_initial") not in loader.applied_migrations:
        raise OperationRejectedError(DAMAGED_MESSAGE)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise OperationRejectedError("That backup was made by a newer Facesite. Upgrade, then restore it.")


def empty_site() -> None:
    transient_models: list[type[Model]] = [Erasure, Job, Session, Submission, *apps.get_app_config("live").get_models()]
    tables = [model._meta.db_table for model in [*get_backup_models(), *transient_models]]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))


def copy_rows(source: str, target: str) -> None:
    total = sum(model._base_manager.using(source).count() for model in get_backup_models())
    with tqdm(total=total, unit=" rows", disable=None, leave=False) as progress:
        for model in get_backup_models():
            copy_table(model, source, target, progress.update)


def copy_table(model: type[Model], source: str, target: str, on_progress: Callable[[int], object]) -> None:
    """By plain INSERT, because saving a model would stamp it with today's date and send signals."""
    destination, fields = connections[target], model._meta.concrete_fields
    quote = destination.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = model._base_manager.using(source).values_list(*(field.attname for field in fields)).iterator(BATCH)
    # If the copy is interrupted, the rows must be closed before their connection is.
    with destination.cursor() as cursor, closing(rows):  # type: ignore[type-var]
        for batch in batched(rows, BATCH, strict=False):
            prepared = [
                [field.get_db_prep_save(value, destination) for field, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, prepared)
            on_progress(len(batch))


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads one moment of the site without holding up its writers."""
    with connection.cursor() as cursor:
        on_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if on_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def opened(file: Path | str) -> Iterator[None]:
    wanted = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
    connections.settings[FILE] = connections.configure_settings(wanted)[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connections[FILE].close()
        del connections[FILE]
        del connections.settings[FILE]
