"""What an open camera may see, as the gallery and the viewer's rights change under it."""

import threading
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone
from websockets.exceptions import ConnectionClosed, InvalidStatus

from gallery.admins import set_admin
from gallery.erasure import erase_people
from gallery.models import Visibility
from gallery.people import rename_person, set_visibility
from gallery.review import approve_people
from gallery.revisions import lock_gallery, record_change
from recognition.runtime import get_runtime
from tests.support.faces import encode_jpeg, get_jitter, render_scene
from tests.support.socket_client import get_face_names


def close_to_visitors():
    with lock_gallery() as site:
        site.visitors_may_watch = False
        site.save()
        record_change()


@pytest.fixture(scope="module")
def pair(ada, ben):
    return [encode_jpeg(render_scene(ada.photos[0], ben.photos[0], **get_jitter(index))) for index in range(44)]


def test_a_camera_follows_enrolment_approval_renaming_and_erasure(open_camera, ada, make_member, create_client_for):
    person = make_member("Zoë O'Brien-李", approved=False)
    visitor, own = open_camera(), open_camera(create_client_for(person))
    own.wait_for_names(ada.clip, None)
    ada.enrol(person)
    own.wait_for_names(ada.clip, "Zoë O'Brien-李")
    assert {name for reply in visitor.play_frames(ada.clip[:12]) for name in get_face_names(reply)} == {None}
    approve_people([person.pk])
    visitor.wait_for_names(ada.clip, "Zoë O'Brien-李")
    rename_person(person, "<img onerror=alert(1)>")
    visitor.wait_for_names(ada.clip, "<img onerror=alert(1)>")
    erase_people([person.pk])
    # Thirty frames are a second.
    for camera in (visitor, own):
        camera.play_until(ada.clip, lambda reply: get_face_names(reply) == [None], max_frame_count=30)


def test_hidden_people_change_nothing_in_a_reply(open_camera, ada, ben, member, make_member, pair, socket_server):
    def watch():
        socket_server.set_frame_interval(1 / 30)
        camera = open_camera()
        return [camera.request_reply(frame) for frame in pair]

    ada.enrol(member)
    alone = watch()
    ben.enrol(make_member("Members only", Visibility.MEMBERS))
    ben.enrol(make_member("Unapproved", approved=False))
    ada.enrol(make_member("Private twin", Visibility.PRIVATE, admin=True))
    assert watch() == alone
    assert get_face_names(alone[-1]) == ["Ada", None]


def change_password(person, client):
    person.user.set_password("another-password-9")
    person.user.save()


@pytest.mark.parametrize(
    "end_rights",
    [
        lambda person, client: client.post("/logout/"),
        lambda person, client: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda person, client: set_admin(person.user, False),
        change_password,
    ],
    ids=["logout", "expiry", "demotion", "password"],
)
def test_an_open_socket_loses_its_rights(open_camera, ada, make_member, admin, admin_client, end_rights):
    ada.enrol(make_member("Ada", Visibility.PRIVATE, admin=True))
    camera = open_camera(admin_client)
    camera.wait_for_names(ada.clip, "Ada")
    end_rights(admin, admin_client)
    reply = camera.play_until(ada.clip, lambda reply: get_face_names(reply) == [None], max_frame_count=30)
    assert reply["faces"][0]["certainty"] == 0


def test_a_name_leaves_even_while_the_gallery_is_slow_to_load(open_camera, ada, ben, make_member, pair, monkeypatch):
    leaving = ada.enrol(make_member("Ada"))
    hiding = ben.enrol(make_member("Ben"))
    camera = open_camera()
    camera.wait_for_names(pair, "Ada", "Ben")
    loaded, gallery_cache = threading.Event(), get_runtime().gallery_cache
    refresh_snapshot = gallery_cache.refresh_snapshot
    monkeypatch.setattr(gallery_cache, "refresh_snapshot", lambda: loaded.wait(60) and refresh_snapshot())
    try:
        erase_people([leaving.pk])
        camera.play_until(pair, lambda reply: get_face_names(reply) == [None, "Ben"], max_frame_count=30)
        set_visibility(hiding, Visibility.PRIVATE)
        camera.play_until(pair, lambda reply: get_face_names(reply) == [None, None], max_frame_count=30)
    finally:
        loaded.set()


def test_cameras_ride_out_a_database_outage(open_camera, ada, member, monkeypatch, caplog):
    def fail():
        raise OperationalError("the server closed the connection")

    ada.enrol(member)
    camera = open_camera()
    camera.wait_for_names(ada.clip, "Ada")
    with monkeypatch.context() as outage:
        outage.setattr("recognition.live.subscriptions.get_current_revision", fail)
        camera.play_until(
            ada.clip, lambda reply: "cannot be updated" in caplog.text and get_face_names(reply) == ["Ada"]
        )
    rename_person(member, "Ada again")
    camera.wait_for_names(ada.clip, "Ada again")


def test_visitors_are_turned_away_when_the_site_is_closed_to_them(open_camera, ada, member_client, client):
    visitor, member = open_camera(), open_camera(member_client)
    close_to_visitors()
    with pytest.raises(ConnectionClosed) as closing:
        visitor.receive_reply()
    assert closing.value.rcvd.code == 4403
    with pytest.raises(InvalidStatus, match="403"):
        open_camera()
    assert "faces" in member.request_reply(ada.clip[0])
    assert client.get("/live/").url == "/login/?next=/live/"
    assert client.post("/live/photo/").status_code == 403
    assert member_client.get("/live/").status_code == 200
