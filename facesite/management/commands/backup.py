from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from facesite.backups import create_backup


class Command(BaseCommand):
    help = "Writes the whole site to one file. The site can go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists already. Give the name of a new file.")
        if file.resolve().is_relative_to(settings.DATA_DIR.resolve()):
            raise CommandError("Keep backups outside the data folder: erasing someone does not reach into them.")
        try:
            people = create_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}") from error
        self.stdout.write(f"Wrote {file} (people: {people}).")
        self.stdout.write("It holds faces and is not encrypted. People who are erased later stay in it.")
