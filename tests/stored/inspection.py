"""Describes a recorded site as this release sees it. It runs in that site's process."""

import hashlib
import json

from django.contrib.auth.models import User

from facesite.models import Invitation
from gallery.audience import Audience
from gallery.models import AuditEntry, Person, Photo, SiteSettings
from recognition.api.models import ApiKey
from recognition.live.models import UnknownFaceCrop
from recognition.training.models import ActiveModel, ModelVersion
from tests.stored.scenario import create_client
from tests.support.galleries import get_snapshot, identify_name
from tests.support.processes import PASSWORD

FACE_COUNT = 10
VIEWER_AUDIENCES = (Audience.PUBLIC, Audience.MEMBERS, Audience.ADMINS)


def print_description(api_key):
    print(json.dumps({**describe_rows(), **describe_recognition(), **describe_pages(api_key)}))


def describe_rows():
    photos = Photo.objects.order_by("pk")
    return {
        "people": list(Person.objects.order_by("pk").values_list("pk", "name", "visibility", "approved", "user")),
        "accounts": list(User.objects.order_by("pk").values_list("pk", "username", "password", "is_staff")),
        "photos": [[photo.pk.hex, photo.person_id, hashlib.sha256(photo.jpeg).hexdigest()] for photo in photos],
        "review_reasons": dict(photos.filter(is_quarantined=True).values_list("person__name", "review_reason")),
        "settings": list(SiteSettings.objects.values_list("signup_mode", "visitors_may_watch", "learn_strangers")),
        "api_keys": list(ApiKey.objects.order_by("pk").values_list("label", "digest")),
        "invitations": list(Invitation.objects.order_by("pk").values_list("digest", "max_uses")),
        "audit_log": list(AuditEntry.objects.order_by("pk").values_list("action", "person_number")),
        "versions": list(ModelVersion.objects.order_by("pk").values_list("pk", "descriptor", "is_damaged")),
        "unknown_face_crop_count": UnknownFaceCrop.objects.count(),
    }


def describe_recognition():
    directions = get_snapshot().get_index(Audience.ADMINS).whitening.directions
    return {
        "served_version": ActiveModel.load().version_id,
        "served_directions": hashlib.sha256(directions.tobytes()).hexdigest(),
        "names": {
            audience.name: [identify_name(face, audience) for face in range(FACE_COUNT)]
            for audience in VIEWER_AUDIENCES
        },
    }


def describe_pages(api_key):
    client = create_client()
    assert client.login(username="grace", password=PASSWORD)
    pages = ["people", "review", "strangers", "training", "keys", "invitations", "settings", "audit"]
    urls = [f"/manage/{page}/" for page in pages]
    urls += [row.get_absolute_url() for model in (Person, ModelVersion) for row in model.objects.all()]
    return {
        "failing_urls": [url for url in urls if client.get(url).status_code != 200],
        "api_subjects": client.get("/api/v1/recognition/subjects", headers={"x-api-key": api_key}).json(),
    }
