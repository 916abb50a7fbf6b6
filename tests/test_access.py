"""Who may use each URL and socket. A new one fails here until it is listed."""

import re
import uuid
from copy import deepcopy

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from facesite.accounts.invitations import create_invitation
from facesite.models import Invitation
from gallery.models import Photo, SiteSettings
from recognition.api.models import ApiKey
from recognition.live.models import UnknownFaceCluster, UnknownFaceCrop
from recognition.live.subscriptions import SubscriptionPoller
from recognition.live.websocket.routing import build_router
from recognition.training.models import Job, ModelVersion
from tests.support.galleries import enrol_person, run_job
from tests.support.routes import list_routes

EVERYONE = {"visitor", "member", "other member", "admin"}
SIGNED_IN = EVERYONE - {"visitor"}
OWNER_AND_ADMIN = {"member", "admin"}
ADMIN = {"admin"}
KEY_HOLDERS = set()  # a session is no key, not even an admin's

URLS = {
    name: allowed
    for allowed, names in [
        (EVERYONE, "home healthz trust authority signup join login logout reset_password live try_photo"),
        (EVERYONE, "front_picture site_status manage api:openapi-view api:openapi-json"),
        (SIGNED_IN, "me consent delete_own_photos download erase_me password enrol upload"),
        (OWNER_AND_ADMIN, "photo"),
        (ADMIN, "people add_person person delete_photos move_photos merge role erase reset_link upload_for"),
        (ADMIN, "review decide site_settings audit invitations withdraw_invitation api_keys revoke_api_key"),
        (ADMIN, "training training_status retrain compare_descriptors install_sface cancel_job"),
        (ADMIN, "version activate_version eigenface strangers stranger_photo name_stranger discard_stranger"),
        (KEY_HOLDERS, "api:recognize api:verify api:faces api:face api:face_image api:delete_faces"),
        (KEY_HOLDERS, "api:subjects api:subject api:api-root no_such_operation"),
    ]
    for name in names.split()
}
SOCKETS = {"ws/live/": EVERYONE, "ws/enrol/": SIGNED_IN}


@pytest.fixture
def clients(make_member, create_client_for, member, admin):
    people = {"member": member, "other member": make_member("Ben"), "admin": admin}
    return {"visitor": Client()} | {role: create_client_for(person) for role, person in people.items()}


@pytest.fixture
def arguments(member, settings, tmp_path):
    """Real objects, so that a 404 means a refusal. The member owns the person and the photo."""
    settings.LAN_HOSTS, settings.LAN_CA_FILE = ["localhost"], tmp_path / "ca.crt"
    settings.LAN_CA_FILE.touch()
    enrol_person("Mary", 0)
    run_job()
    stranger = UnknownFaceCluster.objects.create(visit_count=9)
    picture = {"jpeg": b"jpeg", "landmarks": [], "eye_distance": 60}
    SiteSettings.objects.update(learn_strangers=True)
    return {
        "token": create_invitation(max_uses=9, days=1),
        "invitation_id": Invitation.objects.get().pk,
        "uidb64": "MQ",
        "person_id": member.pk,
        "photo_id": Photo.objects.create(person=member, **picture).pk,
        "key_id": ApiKey.objects.create(label="Door").pk,
        "job_id": Job.objects.latest("pk").pk,
        "version_id": ModelVersion.objects.get().pk,
        "number": 1,
        "cluster_id": stranger.pk,
        "crop_id": UnknownFaceCrop.objects.create(cluster=stranger, embedding=b"", **picture).pk,
        "image_id": uuid.uuid4(),
        "name": "Ada",
    }


def gets_in(client, path):
    """Whether any method is served. Each try is undone, as some of them erase people or sign out."""
    for method in ("GET", "POST", "PUT", "DELETE"):
        cookies = deepcopy(client.cookies)
        with transaction.atomic():
            reply = client.generic(method, path, b"", content_type="application/x-www-form-urlencoded")
            transaction.set_rollback(True)
        client.cookies = cookies
        sent_to_sign_in = reply.get("Location", "").startswith("/login/?next=")
        asked_for_key = re.search(rb'"code": ?20\b', reply.content)
        if not (reply.status_code in (403, 404, 405) or sent_to_sign_in or asked_for_key):
            return True
    return False


def test_every_url_and_socket_is_listed():
    assert {name for name, _ in list_routes(get_resolver().url_patterns)} == URLS.keys()
    assert {str(route.pattern) for route in build_router(SubscriptionPoller()).routes} == SOCKETS.keys()


def test_each_url_admits_exactly_those_listed(clients, arguments):
    admitted = {}
    for name, wanted in dict(list_routes(get_resolver().url_patterns)).items():
        path = reverse(name, kwargs={key: arguments[key] for key in wanted})
        admitted[name] = {role for role in EVERYONE if gets_in(clients[role], path)}
    assert admitted == URLS


def test_visitors_can_be_kept_off_the_live_page(clients):
    SiteSettings.objects.update(visitors_may_watch=False)
    for name in ("live", "try_photo"):
        assert {role for role in EVERYONE if gets_in(clients[role], reverse(name))} == SIGNED_IN


@async_to_sync
async def opens(path, cookies):
    headers = [(b"host", b"localhost"), (b"cookie", cookies.output(attrs=[], header="", sep=";").encode())]
    socket = WebsocketCommunicator(build_router(SubscriptionPoller()), path, headers)
    connected, _ = await socket.connect(timeout=60)
    await socket.disconnect(timeout=60)
    return connected


@pytest.mark.parametrize("visitors_may_watch", [True, False])
def test_each_socket_admits_exactly_those_listed(transactional_db, clients, visitors_may_watch):
    SiteSettings.objects.update(visitors_may_watch=visitors_may_watch)
    for path, allowed in SOCKETS.items():
        admitted = {role for role in EVERYONE if opens(path, clients[role].cookies)}
        assert admitted == (allowed if visitors_may_watch else allowed - {"visitor"})
