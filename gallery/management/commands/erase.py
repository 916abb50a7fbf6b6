import sys
import unicodedata
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db.models import Q

from gallery.admins import is_last_admin
from gallery.audit import record_audit_entry
from gallery.erasure import erase_on_request
from gallery.interruptions import ignore_interrupts
from gallery.models import Person
from gallery.names import normalise_search_text
from gallery.queries import parse_integers
from gallery.revisions import lock_gallery
from gallery.secure_delete import run_pending_vacuum


class Command(BaseCommand):
    help = "Erases one person for good. Their photos, their account and every model fitted to them go too."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the person's name or id; '#12' is always an id")
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, name: str, yes: bool, **options: Any) -> None:
        person = find(name)
        if not yes and not confirmed(f"Erase {describe(person)}? This cannot be undone. [y/N] "):
            raise CommandError("Nothing was erased. To erase without being asked, add --yes.")
        keeps_account = is_last_admin(person.user)
        with lock_gallery():
            record_audit_entry(None, "Erased", person)
            suspended_count = erase_on_request(person)
            ignore_interrupts()
        run_pending_vacuum()  # however large the database: there may be no worker to leave it to
        self.stdout.write(f"Erased person #{person.pk}.")
        if suspended_count:
            self.stdout.write("Another record seems to show the same face, and is suspended. See Manage, Review.")
        if keeps_account:
            self.stdout.write("Their account remains, because it is the only admin's.")


def find(text: str) -> Person:
    name = unicodedata.normalize("NFC", text).strip().encode(errors="replace").decode()
    ids = parse_integers([name.removeprefix("#")])
    if name.startswith("#") and (person := Person.objects.filter(pk__in=ids).first()):
        return person
    matches = list(Person.objects.filter(Q(name=name) | Q(pk__in=ids)).order_by("pk"))
    if not matches:
        alike = listed(Person.objects.filter(normalised_name=normalise_search_text(name)).order_by("pk"))
        hint = f" Did you mean:{alike}" if alike else ""
        raise CommandError(f"Nobody has the name or id {name!r}.{hint}")
    if len(matches) > 1:
        choices = listed(matches)
        raise CommandError(f"That could be {len(matches)} people. Give an id, as in: erase '#{matches[0].pk}'{choices}")
    return matches[0]


def listed(people: Iterable[Person]) -> str:
    return "".join(f"\n  {describe(person)}" for person in people)


def describe(person: Person) -> str:
    origin = f"{person.get_origin_display().lower()} on {person.created:%Y-%m-%d}"
    return f"#{person.pk} {person.name} (photos: {person.photos.count()}, {origin})"


def confirmed(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)  # where it is seen, also when the output goes to a log
    try:
        return input().strip().lower() in ("y", "yes")
    except EOFError:
        return False
