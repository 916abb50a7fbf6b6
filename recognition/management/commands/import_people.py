from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from gallery.audit import record_audit_entry
from recognition.enrolment.importing import Importer, ImportSummary, list_person_directories
from recognition.media.errors import describe_error
from recognition.parallel import lower_process_priority
from recognition.reporting import create_progress_bar, escape_control_characters, format_count
from recognition.vision.threads import use_one_thread


class Command(BaseCommand):
    help = "Adds people from a folder. It holds one folder per person, named as they are, with photos or videos inside."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--public", action="store_true", help="let everyone see these names, not only admins")
        parser.add_argument(
            "--include-deleted", action="store_true", help="also import erased people and deleted photos again"
        )

    def handle(self, *, folder: Path, public: bool, include_deleted: bool, **options: Any) -> None:
        self.left_out = 0
        try:
            folders = list_person_directories(folder, self.leave_out)
        except OSError as error:
            raise CommandError(f"{escape_control_characters(folder)}: {describe_error(error)}") from error
        if not folders:
            example = escape_control_characters(folder / "Ada" / "1.jpg")
            raise CommandError(f"Found no folders of people. Give each person a folder of their own, as in {example}.")
        use_one_thread()
        lower_process_priority()
        with create_progress_bar(sum(len(each.files) for each in folders), "file") as bar:
            summary = Importer(public, self.leave_out, bar.update, include_deleted).import_directories(folders)
        if summary.photo_count:
            record_audit_entry(None, f"Imported {format_count(summary.photo_count, 'photo')}")
        self.summarise(summary, public)

    def leave_out(self, path: Path, reason: str) -> None:
        self.left_out += 1
        with tqdm.external_write_mode():
            self.stdout.write(f"Left out {escape_control_characters(path)}: {reason}")

    def summarise(self, summary: ImportSummary, public: bool) -> None:
        for name in summary.duplicate_names:
            self.stdout.write(
                f"{escape_control_characters(name)} was added beside another person of that name, who was not "
                "imported or seems to have another face. If they are the same, merge them under Manage, People."
            )
        for name, other_name in summary.duplicate_pairs:
            self.stdout.write(
                f"{escape_control_characters(name)} looks like {escape_control_characters(other_name)}. "
                "If they are the same, merge them under Manage, People, or cameras may call both unknown."
            )
        for path in summary.inconsistent_files:
            self.stdout.write(
                f"Held back {escape_control_characters(path)}: it does not seem to show the same person "
                "as the other photos. Decide under Manage, Review."
            )
        for name, count in summary.quarantined_counts.items():
            self.stdout.write(
                f"Held back {format_count(count, 'photo')} of {escape_control_characters(name)}: the face looks "
                "like a member, or like someone hidden or erased. Decide under Manage, Review."
            )
        people = format_count(summary.new_person_count, "new person", "new people")
        known = (
            f" {format_count(summary.known_file_count, 'file')} had been imported before."
            if summary.known_file_count
            else ""
        )
        left_out = f" Left out: {self.left_out:,}." if self.left_out else ""
        self.stdout.write(f"Added {format_count(summary.photo_count, 'photo')} and {people}.{known}{left_out}")
        if summary.published_count:
            self.stdout.write(f"Made {format_count(summary.published_count, 'name')} public.")
        if summary.hidden_ids and public:
            hidden = format_count(len(summary.hidden_ids), "name")
            self.stdout.write(f"{hidden} stayed hidden, as an admin left them or as a member of that name chose.")
        elif summary.hidden_ids:
            self.stdout.write("Only admins see these names. To show them to everyone, run this again with --public.")
