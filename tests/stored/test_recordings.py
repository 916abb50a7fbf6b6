"""What release 0.1.0 stored must open whole. Expected rows are read from the recorded files by plain SQL."""

import hashlib
import io
import json

import numpy as np
import pytest

from tests.stored.recordings import query_file
from tests.support.galleries import render_photo
from tests.support.processes import SiteEnvironment, wait_until

STORED_ROWS = {
    "people": "SELECT id, name, visibility, approved, user_id FROM gallery_person ORDER BY id",
    "accounts": "SELECT id, username, password, is_staff FROM auth_user ORDER BY id",
    "settings": "SELECT signup_mode, visitors_may_watch, learn_strangers FROM gallery_site",
    "api_keys": "SELECT label, digest FROM api_apikey ORDER BY id",
    "invitations": "SELECT digest, places FROM facesite_invitation ORDER BY id",
    "audit_log": "SELECT action, person_number FROM gallery_auditentry ORDER BY id",
    "versions": "SELECT id, descriptor, damaged FROM training_version ORDER BY id",
}
# The fit to the most people serves the admins.
SERVED_FIT = """
SELECT version_id, space FROM training_fit JOIN training_serving USING (version_id)
ORDER BY json_array_length(people) DESC LIMIT 1
"""
REVIEW_REASONS = {"Ada": "outlier", "Ben": "lookalike", "Cy": "unverified"}


def describe_site(site, recording):
    api_key = recording.credentials["api_key"]
    return json.loads(site.run_python(f"from tests.stored.inspection import *; print_description({api_key!r})"))


def assert_matches_file(description, sqlite_file):
    for key, statement in STORED_ROWS.items():
        assert description[key] == query_file(sqlite_file, statement)
    photos = query_file(sqlite_file, "SELECT id, person_id, jpeg FROM gallery_photo ORDER BY id")
    assert description["photos"] == [[*ids, hashlib.sha256(jpeg).hexdigest()] for *ids, jpeg in photos]
    assert description["review_reasons"] == REVIEW_REASONS
    assert description["failing_urls"] == []
    assert description["api_subjects"] == {"subjects": ["Kim"]}

    [[version_id, space]] = query_file(sqlite_file, SERVED_FIT)
    directions = np.load(io.BytesIO(space))[".directions"]
    assert len(directions) > 0
    assert description["served_version"] == version_id
    assert description["served_directions"] == hashlib.sha256(directions.tobytes()).hexdigest()


def get_names(description, faces):
    return {audience: [names[face] for face in faces] for audience, names in description["names"].items()}


def test_recorded_site_opens_whole_and_serves_its_version(recorded_site, recording):
    description = describe_site(recorded_site, recording)
    assert_matches_file(description, recording.database)
    assert description["unknown_face_crop_count"] == 3
    # Face 5 is not approved, face 7 was erased, and face 9 was never enrolled.
    assert get_names(description, [0, 1, 2, 3, 4, 5, 7, 8, 9]) == {
        "PUBLIC": [None, "Ada", None, None, None, None, None, "Zoë Ω", None],
        "MEMBERS": [None, "Ada", "Ben", None, None, None, None, "Zoë Ω", None],
        "ADMINS": ["Grace", "Ada", "Ben", "Cy", "Dee", None, None, "Zoë Ω", None],
    }


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_recorded_backup_restores_whole_and_serves_its_version(recording, database, request, tmp_path):
    database_url = request.getfixturevalue("postgres").create_database() if database == "postgresql" else ""
    with SiteEnvironment(tmp_path, FACESITE_DATABASE_URL=database_url) as site:
        site.run("restore", recording.backup)
        description = describe_site(site, recording)
    assert_matches_file(description, recording.backup)
    assert get_names(description, [0, 1, 2, 3, 4, 5, 7, 9]) == {
        "PUBLIC": [None, "Ada", None, None, "Dee", None, "Erin", None],
        "MEMBERS": [None, "Ada", "Ben", None, "Dee", None, "Erin", None],
        "ADMINS": ["Grace", "Ada", "Ben", "Cy", "Dee", None, "Erin", None],
    }


@pytest.mark.slow
def test_recorded_neural_version_can_be_activated(recorded_site):
    outcome = recorded_site.run_python(
        "from tests.support.galleries import run_job; from recognition.training.models import ModelVersion\n"
        "print(run_job('activate', version=ModelVersion.objects.get(descriptor='neural')).message)"
    )
    assert outcome == "Version 2 is active."
    (recorded_site.directory / "ada.jpg").write_bytes(render_photo(1, 0))
    assert json.loads(recorded_site.run("identify", "--json", "ada.jpg").stdout)["faces"][0]["name"] == "Ada"


@pytest.mark.slow
def test_worker_consumes_recorded_message_and_runs_its_job(recorded_site, recording):
    [[message_id]] = query_file(recording.database, "SELECT id FROM facesite_queuedmessage")
    server = recorded_site.serve()
    database = recorded_site.data_directory / "facesite.sqlite3"
    wait_until(lambda: query_file(database, "SELECT 1 FROM training_job WHERE kind = 'compare' AND state = 'done'"))
    assert query_file(database, f"SELECT id FROM facesite_queuedmessage WHERE id = {message_id}") == []
    assert "unregistered task" not in server.output
