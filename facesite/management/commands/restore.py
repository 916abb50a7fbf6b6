import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from facesite.backups import restore_backup
from facesite.maintenance import INTERVAL_SECONDS
from facesite.models import Heartbeat
from gallery.admins import get_admins
from gallery.errors import OperationRejectedError
from gallery.models import Person
from gallery.secure_delete import run_pending_vacuum
from recognition.reporting import format_count


class Command(BaseCommand):
    help = "Fills the site from a backup. Stop its servers and workers first."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--replace", action="store_true", help="delete the people and accounts that are here now")

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        if not replace and (Person.objects.exists() or User.objects.exists()):
            raise CommandError("This site is not empty. To delete everyone in it and restore anyway, add --replace.")
        if site_is_running():
            raise CommandError("The site is running, and would mix up the old people and the new. Stop it first.")
        try:
            summary = restore_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}") from error
        except OperationRejectedError as refusal:
            raise CommandError(str(refusal)) from refusal
        run_pending_vacuum()  # however large the database: erased people were copied in before they were erased again
        self.stdout.write(f"Restored {file} (people: {summary.person_count}).")
        if summary.reapplied_decision_count:
            decisions = format_count(summary.reapplied_decision_count, "privacy decision")
            self.stdout.write(f"Reapplied {decisions} that this site made after the backup.")
        else:
            self.stdout.write("This site knows of no later erasure or restriction. Repeat any that was made elsewhere.")
        if User.objects.exists() and not get_admins().exists():
            self.stdout.write("No admin is left. `facesite serve` prints a link that makes one.")


def site_is_running() -> bool:
    """Waits for the heartbeat to change. Its age tells nothing: it may come from another machine's clock."""
    first_heartbeat, deadline = Heartbeat.get_last_time(Heartbeat.WORKER), time.monotonic() + 2 * INTERVAL_SECONDS
    while first_heartbeat and time.monotonic() < deadline:
        if Heartbeat.get_last_time(Heartbeat.WORKER) != first_heartbeat:
            return True
        time.sleep(0.2)
    return False
