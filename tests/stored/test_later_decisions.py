"""Restoring a backup that release 0.1.0 made. After it, the recorded site made one privacy decision of each kind."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.stored.recordings import query_file
from tests.support.processes import SiteEnvironment

DECIDED_ROWS = [
    "SELECT id, name, visibility, approved, origin, user_id FROM gallery_person ORDER BY id",
    "SELECT id, person_id FROM gallery_photo ORDER BY id",
    "SELECT id, password, is_staff FROM auth_user ORDER BY id",
    "SELECT digest FROM api_apikey",
    "SELECT digest FROM facesite_invitation",
    "SELECT visitors_may_watch, learn_strangers FROM gallery_site",
]


def read_decided_rows(sqlite_file):
    return [query_file(sqlite_file, statement) for statement in DECIDED_ROWS]


def copy_backup(recording, site, script):
    """A variant of the recorded backup, changed by the SQL in `script`."""
    backup = shutil.copy(recording.backup, site.directory / "changed.backup")
    with closing(sqlite3.connect(backup)) as database:
        database.executescript(script)
    return backup


def test_restore_keeps_decisions_made_before_upgrade(recorded_site, recording):
    database = recorded_site.data_directory / "facesite.sqlite3"
    assert "Reapplied" in recorded_site.run("restore", recording.backup, "--replace").stdout
    assert read_decided_rows(database) == read_decided_rows(recording.database)
    assert query_file(database, "SELECT id FROM training_modelversion") == []  # each was fitted to the deleted photo


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        pytest.param(
            """
            UPDATE gallery_auditentry SET time = '2020-01-01 00:00:00';
            UPDATE gallery_person SET created = '2020-01-01 00:00:00';
            UPDATE auth_user SET date_joined = '2020-01-01 00:00:00';
            """,
            id="other site with the same ids",
        ),
        pytest.param(
            "INSERT INTO gallery_auditentry (time, by_account, action) VALUES ('2020-01-01 00:00:00', 0, 'Imported')",
            id="history that this site never had",
        ),
        pytest.param("UPDATE gallery_site SET revision = 1000", id="newer than this site"),
    ],
)
def test_restore_infers_nothing_from_backup_that_is_no_earlier_state(recorded_site, recording, script):
    recorded_site.run("restore", copy_backup(recording, recorded_site, script), "--replace")
    assert read_decided_rows(recorded_site.data_directory / "facesite.sqlite3") == read_decided_rows(recording.backup)


@pytest.mark.slow
def test_restore_of_older_backup_is_not_taken_for_deletion(site, recording):
    script = """
    DELETE FROM training_vector WHERE photo_id = (SELECT min(id) FROM gallery_photo);
    DELETE FROM gallery_photo WHERE id = (SELECT min(id) FROM gallery_photo);
    UPDATE gallery_site SET revision = revision - 1;
    """
    site.run("restore", copy_backup(recording, site, script))
    site.run("restore", recording.backup, "--replace")
    assert read_decided_rows(site.data_directory / "facesite.sqlite3") == read_decided_rows(recording.backup)


@pytest.mark.slow
def test_restore_on_postgresql_keeps_decisions_made_after_upgrade(recording, postgres, tmp_path):
    with SiteEnvironment(tmp_path, FACESITE_DATABASE_URL=postgres.create_database()) as site:
        site.run("restore", recording.backup)
        site.run("erase", "Erin", "--yes")
        site.run_python(
            "from gallery.people import merge_records\n"
            "merge_records(*Person.objects.filter(name__startswith='Zo').order_by('pk'))"
        )
        site.run("restore", recording.backup, "--replace")
        assert site.run_python("print(*Person.objects.filter(origin='import'), Person.objects.count())") == "Zoë Ω 8"


def test_upgrade_lists_photos_of_stored_versions(recorded_site):
    """Versions 1 and 2 hold a photo that 0.1.0 deleted. Version 4 was fitted to Dee, and not to Pat."""
    output = recorded_site.run_python(
        "from gallery.photos import delete_photos; from recognition.training.models import ModelVersion\n"
        "for name in 'Pat', 'Dee':\n"
        "    delete_photos(Photo.objects.filter(person__name=name))\n"
        "    print(list(ModelVersion.objects.values_list('pk', flat=True)))"
    )
    assert output.splitlines() == ["[4]", "[]"]
