"""What the users of a recorded site did. It runs in that site's process, through its pages and commands."""

import io
import json
import re
from datetime import timedelta
from pathlib import Path

from django.test import Client
from django.utils import timezone

from facesite.accounts.invitations import create_setup_token
from facesite.models import Invitation
from gallery.models import Person, SiteSettings
from recognition.api.models import ApiKey
from recognition.live.models import UnknownFaceCluster
from recognition.live.unknown_faces.clustering import record_visit
from tests.support.galleries import get_crops, render_photo, run_command, write_people
from tests.support.processes import PASSWORD

CHANGED_PASSWORD = "quince-harbour-82"
SETTINGS = {"stranger_rate": 1 / 200, "signup_mode": "open", "require_approval": "on", "learn_strangers": "on"}


def populate_site():
    """Writes site.backup and credentials.json to the working directory."""
    admin = sign_up("Grace", "grace", "private", face=0, url=f"/join/{create_setup_token()}/")
    post(admin, "/manage/settings/", {**SETTINGS, "visitors_may_watch": "on"})
    members = add_members(admin)
    credentials = add_credentials(admin)
    add_quarantined_photos(admin, members)
    install_neural_model()
    run_command("import_people", write_people(Path("people"), {"Erin": 7, "Zoë Ω": 8, "Zoe": 8}, range(2)), "--public")
    run_command("retrain", "--descriptor", "gradients")
    add_unknown_face(face=10)
    run_command("backup", "site.backup")

    make_privacy_decisions(admin, members)
    run_command("retrain")
    post(admin, "/manage/training/compare/")  # no worker is running, so the job and its message stay queued
    Path("credentials.json").write_text(json.dumps(credentials))


def add_members(admin):
    members = {
        "Ada": sign_up("Ada", "ada", "public", face=1),
        "Ben": sign_up("Ben", "ben", "members", face=2),
        "Cy": sign_up("Cy", "cy", "private", face=3),
        "Dee": sign_up("Dee", "dee", "public", face=4),
    }
    decision = {
        "verdict": "approve",
        "person": list(map(get_person_id, members)),
        "revision": SiteSettings.load().revision,
    }
    post(admin, "/manage/review/decide/", decision)
    post(admin, f"/manage/people/{get_person_id('Ben')}/role/", {"role": "admin"})
    sign_up("Pat", "pat", "public", face=5)  # stays unapproved
    return members


def add_credentials(admin):
    api_key, revoked_api_key = (run_command("api_key", label).split()[-1] for label in ("Front door", "Old door"))
    example = {"file": create_upload(6, 0)}
    post(create_client(), "/api/v1/recognition/faces?subject=Kim", example, headers={"x-api-key": api_key})
    page = post(admin, "/manage/invitations/", {"places": 2, "days": 90})
    invitation_url = re.search(r"/join/[\w-]+/", page.text)[0]
    return {"api_key": api_key, "revoked_api_key": revoked_api_key, "withdrawn_invitation_url": invitation_url}


def add_quarantined_photos(admin, members):
    """One for each review reason: a duplicate of another person, an unverified face, and an outlier."""
    post(admin, f"/manage/people/{get_person_id('Ben')}/upload/", {"photos": [create_upload(1, 6)]})
    post(members["Cy"], "/me/upload/", {"photos": [create_upload(11, 0)]})
    post(admin, f"/manage/people/{get_person_id('Ada')}/upload/", {"photos": [create_upload(12, 0)]})
    run_command("retrain")


def install_neural_model():
    calibration_directory = write_people(Path("calibration"), {str(face): face for face in range(4, 26)}, range(3))
    run_command("add_embedding", Path(__file__).with_name("pooling.onnx"), "--calibrate", calibration_directory)
    run_command("retrain", "--descriptor", "neural")


def add_unknown_face(face):
    """Two visits, so that admins are offered the face."""
    record_visit(get_crops(face, [0, 1]))
    UnknownFaceCluster.objects.update(last_seen=timezone.now() - timedelta(hours=1))
    record_visit(get_crops(face, [2]))


def make_privacy_decisions(admin, members):
    """One of each kind that a restore of the backup could undo."""
    run_command("erase", "Erin", "--yes")
    post(admin, f"/manage/people/{get_person_id('Zoe')}/merge/", {"target": get_person_id("Zoë Ω")})
    deleted_photo = Person.objects.get(name="Ben").photos.earliest("created")
    post(members["Ben"], "/me/photos/delete/", {"photo": deleted_photo.pk})
    post(members["Dee"], "/me/", {"name": "Dee", "visibility": "private"})
    passwords = {"old_password": PASSWORD, "new_password1": CHANGED_PASSWORD, "new_password2": CHANGED_PASSWORD}
    post(members["Dee"], "/me/password/", passwords)
    post(admin, f"/manage/people/{get_person_id('Ben')}/role/", {"role": "member"})
    post(admin, f"/manage/keys/{ApiKey.objects.get(label='Old door').pk}/revoke/")
    post(admin, f"/manage/invitations/{Invitation.objects.get().pk}/withdraw/")
    post(admin, "/manage/settings/", SETTINGS)


def sign_up(name, username, visibility, face, url="/signup/"):
    client = create_client()
    fields = {"name": name, "username": username, "password": PASSWORD, "visibility": visibility, "consent": "on"}
    post(client, url, fields)
    post(client, "/me/upload/", {"photos": [create_upload(face, number) for number in range(4)]})
    return client


def create_client():
    return Client(headers={"host": "localhost"})


def create_upload(face, number):
    file = io.BytesIO(render_photo(face, number))
    file.name = f"{number}.jpg"
    return file


def get_person_id(name):
    return Person.objects.get(name=name).pk


def post(client, url, fields=None, **options):
    response = client.post(url, fields, **options)
    assert response.status_code < 400, f"POST {url} returned {response.status_code}"
    return response
