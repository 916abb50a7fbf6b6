from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from gallery.errors import OperationRejectedError
from recognition.api.keys import create_key


class Command(BaseCommand):
    help = "Makes a key for the REST API and prints it."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("label", metavar="LABEL", help="what the key is for")

    def handle(self, *, label: str, **options: Any) -> None:
        try:
            key = create_key(label, created_by=None)
        except OperationRejectedError as error:
            raise CommandError(error) from error
        self.stdout.write(f"This key is shown only once: {key}")
