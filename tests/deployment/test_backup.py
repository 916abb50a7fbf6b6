import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps

from facesite.backups import get_backup_models
from gallery.decisions.tracking import TRACKED_MODELS
from tests.support.galleries import render_photo, write_people
from tests.support.processes import SiteEnvironment, read_directory_bytes
from tests.support.user_actions import retrain_from_page, upload_photos, wait_for_name

EVERY_ROW = """
import hashlib
from django.core import serializers
from facesite.backups import get_backup_models
for model in get_backup_models():
    rows = serializers.serialize("python", model.objects.order_by("pk"))
    for row in rows:
        row["fields"].pop("revision", None)
    print(model.__name__, len(rows), hashlib.sha256(json.dumps(rows, default=str, sort_keys=True).encode()).hexdigest())
"""


def every_row(site):
    return site.run_python("import json" + EVERY_ROW)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with SiteEnvironment(tmp_path_factory.mktemp("original")) as site:
        site.run("import_people", write_people(site.directory / "people", {"Zoë": 0, "Ben": 1}))
        site.run("retrain")
        site.run("backup", "backup")
        yield site


def test_every_model_is_kept_or_left_out_on_purpose():
    assert {model.__name__ for model in set(apps.get_models()) - set(get_backup_models())} == {
        *("ContentType", "Group", "Permission", "Session", "Heartbeat", "QueuedMessage", "SharedKey"),
        *("Erasure", "PendingVacuum", "Job", "UnknownFaceCluster", "UnknownFaceCrop"),
        *("Submission", "PasswordResetNonce"),
    }


def test_every_kept_model_is_tracked_or_holds_no_privacy_decision():
    assert {model.__name__ for model in set(get_backup_models()) - set(TRACKED_MODELS)} == {
        *("AuditEntry", "PrivacyDecision", "DescriptorComparison", "OnnxModel", "ActiveModel"),
        # These are deleted with the photos that they derive from.
        *("PhotoEmbedding", "ModelVersion", "AudienceTransform", "TrainingPhotos"),
    }


def test_a_site_moves_from_sqlite_to_postgresql(original, postgres, tmp_path):
    with SiteEnvironment(tmp_path, FACESITE_DATABASE_URL=postgres.create_database()) as moved:
        moved.run("restore", original.directory / "backup")
        assert every_row(moved) == every_row(original)
        assert moved.run_python("print(Person.objects.create(name='New').pk)") == "3"


@pytest.mark.parametrize("fault", ["cut off", "newer"])
def test_a_bad_backup_is_refused(original, tmp_path, fault):
    file = shutil.copy(original.directory / "backup", tmp_path / "bad")
    if fault == "cut off":
        file.write_bytes(file.read_bytes()[:-20_000])
    else:
        with closing(sqlite3.connect(file)) as backup, backup:
            backup.execute(
                "INSERT INTO django_migrations (app, name, applied) VALUES ('gallery', '9999', '2030-01-01')"
            )
    result = original.run("restore", file, "--replace", check=False)
    assert result.returncode == 1
    assert {"cut off": "damaged", "newer": "newer Facesite"}[fault] in result.stderr
    assert "Zoë".encode() in read_directory_bytes(original.data_directory)


@pytest.mark.slow
def test_a_running_site_on_postgresql_is_backed_up_and_replaces_one_on_sqlite(original, postgres, site, tmp_path):
    with SiteEnvironment(tmp_path / "busy", FACESITE_DATABASE_URL=postgres.create_database()) as busy:
        admin = busy.serve().sign_up_first_admin("Grace", "grace")
        upload_photos(admin, 2)
        retrain_from_page(busy, admin)
        busy.run("backup", tmp_path / "backup")
        assert "exists already" in busy.run("backup", tmp_path / "backup", check=False).stderr
        assert "is running" in busy.run("restore", tmp_path / "backup", "--replace", check=False).stderr

    site.run("restore", original.directory / "backup")
    (tmp_path / "probe.jpg").write_bytes(render_photo(0))
    assert json.loads(site.run("identify", "--json", tmp_path / "probe.jpg").stdout)["faces"][0]["name"] == "Zoë"

    assert "not empty" in site.run("restore", tmp_path / "backup", check=False).stderr
    site.run("restore", tmp_path / "backup", "--replace")
    assert "Zoë".encode() not in read_directory_bytes(site.data_directory)
    server = site.serve()
    assert server.sign_in("grace").get("/manage/people/").status_code == 200
    wait_for_name(server, 2, "Grace")
