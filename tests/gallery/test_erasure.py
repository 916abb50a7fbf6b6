import random
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction

from gallery import secure_delete
from gallery.audit import record_audit_entry
from gallery.erasure import erase_people
from gallery.errors import OperationRejectedError
from gallery.models import Erasure, Origin, PendingVacuum, Person, SiteSettings
from gallery.people import create_person, rename_person
from tests.support.processes import read_directory_bytes


def test_no_byte_of_the_erased_is_left(transactional_db, settings, admin, make_member, add_random_photos):
    person = make_member("Former Name-李")
    photos = add_random_photos(person, 5)
    rename_person(person, "Zoë Erased")
    record_audit_entry(admin.user, "Approved", person)
    traces = [b"Former Name", "Zoë Erased".encode(), b"zoe erased", person.user.password.encode()]
    traces += [photo.jpeg[start : start + 32] for photo in photos for start in (0, 4500, 8900)]
    assert traces[1] in read_directory_bytes(settings.DATA_DIR)

    erase_people([person.pk])
    left = read_directory_bytes(settings.DATA_DIR)
    assert [trace for trace in traces if trace in left] == []
    assert Erasure.objects.get(person_id=person.pk).revision <= SiteSettings.load().revision


def test_no_name_survives_in_a_page_that_was_rebalanced(transactional_db, settings):
    chance = random.Random(0)
    names = [chance.randbytes(chance.randint(8, 20)).hex() for _ in range(3000)]
    with transaction.atomic():
        people = [Person.objects.create(name=name, origin=Origin.IMPORT) for name in names]
    erased = chance.sample(people, 2000)

    erase_people([person.pk for person in erased])
    left = read_directory_bytes(settings.DATA_DIR)
    assert [person.name for person in erased if person.name.encode() in left] == []


def test_a_worker_finishes_a_scrub_that_a_long_reader_held_up(transactional_db, settings, monkeypatch):
    monkeypatch.setattr(secure_delete, "CHECKPOINT_TIMEOUT_MS", 10)
    monkeypatch.setattr(secure_delete, "_cooldown_until", 0)
    person = create_person("Zoë Erased", origin=Origin.IMPORT)
    with closing(sqlite3.connect(settings.DATA_DIR / "facesite.sqlite3")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM gallery_person").fetchall()
        erase_people([person.pk])
    assert PendingVacuum.objects.exists()

    secure_delete.vacuum_in_background()
    assert b"Erased" not in read_directory_bytes(settings.DATA_DIR)
    assert not PendingVacuum.objects.exists()


def test_a_large_file_is_left_to_the_worker(transactional_db, monkeypatch, imported_person):
    monkeypatch.setattr(secure_delete, "MAX_INLINE_VACUUM_BYTES", 0)
    erase_people([imported_person.pk])
    assert PendingVacuum.objects.count() == 1


def test_a_late_write_does_not_bring_someone_back(imported_person, add_random_photos):
    erase_people([imported_person.pk])
    with pytest.raises(OperationRejectedError, match="erased"):
        rename_person(imported_person, "Back")
    with pytest.raises(OperationRejectedError, match="erased"):
        add_random_photos(imported_person)
    assert not Person.objects.exists()


def test_the_command_refuses_a_shared_name_and_takes_an_id(transactional_db):
    first, second = (create_person("Zoë", origin=Origin.IMPORT) for _ in range(2))
    with pytest.raises(CommandError, match=rf"(?s)#{first.pk} Zoë.*#{second.pk} Zoë"):
        call_command("erase", "Zoe\u0308", "--yes")
    call_command("erase", str(first.pk), "--yes")
    assert list(Person.objects.all()) == [second]


def test_the_command_does_not_guess_between_a_number_as_name_and_as_id(transactional_db, imported_person):
    numbered = create_person(str(imported_person.pk), origin=Origin.IMPORT)
    with pytest.raises(CommandError, match="2 people"):
        call_command("erase", numbered.name, "--yes")
    call_command("erase", f"#{imported_person.pk}", "--yes")
    assert list(Person.objects.all()) == [numbered]


def test_the_command_erases_nobody_without_a_yes(imported_person, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "")
    with pytest.raises(CommandError, match="Nothing was erased"):
        call_command("erase", "Mary")
    with pytest.raises(CommandError, match="Nobody"):
        call_command("erase", "Marie", "--yes")
    with pytest.raises(CommandError, match=rf"Did you mean:\n  #{imported_person.pk} Mary"):
        call_command("erase", "máry", "--yes")
    assert Person.objects.exists()
