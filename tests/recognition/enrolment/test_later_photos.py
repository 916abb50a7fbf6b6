"""Approval is of one face: a member cannot put their name on another afterwards."""

import io

import pytest

from gallery.audience import Audience
from gallery.models import Person, Visibility
from gallery.photos import delete_photos
from gallery.review import approve_people, get_people_to_review, quarantine_photos
from gallery.revisions import lock_gallery
from recognition.enrolment.capture import save_capture
from recognition.enrolment.screening import Contributor
from recognition.enrolment.store import add_crops
from recognition.enrolment.uploads import add_uploads
from recognition.reference import load_reference
from recognition.vision.frames import Frame
from recognition.vision.sitting import Sitting
from tests.support.faces import render_jpeg_clip
from tests.support.galleries import (
    PROBE_INDEX,
    enrol_person,
    get_crops,
    get_portrait,
    identify_name,
    render_photo,
    run_job,
)
from tests.support.video_trials import read_timed_jpegs

WAITING = "waiting for an admin"


def photos(face, numbers=range(6, 10)):
    return [io.BytesIO(render_photo(face, number)) for number in numbers]


def upload(client, files, url="/me/upload/"):
    return client.post(url, {"photos": files}, follow=True).text


def sitting_of(timed_frames):
    sitting = Sitting(load_reference())
    for seconds, frame in timed_frames:
        sitting.offer(Frame.from_jpeg(frame), seconds)
    return sitting


def capture(person, face):
    frames = render_jpeg_clip([get_portrait(face, number) for number in range(6, 10)], 5)
    return save_capture(person.pk, sitting_of((index / 5, frame) for index, frame in enumerate(frames)))


@pytest.fixture
def ada(member):
    add_crops(member, get_crops(0))
    return member


@pytest.mark.parametrize("deletes_first", [False, True])
def test_another_face_waits_for_review(ada, member_client, deletes_first):
    if deletes_first:
        member_client.post("/me/photos/delete/", {"photo": list(ada.photos.values_list("pk", flat=True))})
        assert not ada.photos.exists()
    upload(member_client, photos(1, [6, 7]))
    upload(member_client, photos(1, [8, 9]))
    run_job()
    assert [identify_name(1, Audience.PUBLIC), identify_name(1), identify_name(1, Audience.MEMBERS, ada)] == [
        None,
        None,
        "Ada",
    ]
    assert f"4 photos are {WAITING}" in member_client.get("/me/").text
    approve_people([get_people_to_review().get().pk])
    assert identify_name(1, Audience.PUBLIC) == "Ada"
    assert WAITING not in upload(member_client, photos(1, [0]))


def test_another_face_at_the_camera_waits_too(ada):
    assert capture(ada, 0)["awaiting_review"] is False
    assert capture(ada, 1)["awaiting_review"] is True
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == ["Ada", None]


def test_a_second_sitting_of_the_same_face_needs_nobody(ada, member_client):
    assert WAITING not in upload(member_client, photos(0))
    assert (ada.photos.count(), get_people_to_review().count()) == (9, 0)


def test_another_face_cannot_ride_along_with_their_own(ada, member_client):
    assert f"2 photos are {WAITING}" in upload(member_client, photos(0) + photos(1, [6, 7]))
    assert identify_name(1, Audience.PUBLIC) is None


def test_photos_that_no_admin_saw_vouch_for_no_others(ada, member_client):
    approved = list(ada.photos.values_list("pk", flat=True))
    upload(member_client, photos(0))
    delete_photos(ada.photos.filter(pk__in=approved))
    assert f"1 photo is {WAITING}" in upload(member_client, photos(0, [0]))
    assert identify_name(0, Audience.PUBLIC) == "Ada"


def test_photos_that_an_admin_has_since_kept_do_vouch(ada, member_client):
    upload(member_client, photos(0))
    delete_photos(ada.photos.filter(is_auto_approved=False))
    quarantine_photos(ada, list(ada.photos.values_list("pk", flat=True)), "outlier")
    approve_people([ada.pk])
    assert WAITING not in upload(member_client, photos(0, [PROBE_INDEX]))


def test_a_real_second_capture_needs_nobody(member, research_directory):
    frames = read_timed_jpegs(research_directory / "faces/video/webcam/talking_face.mp4", 1200)
    add_crops(member, sitting_of(frames[:300]).crops(12))
    assert save_capture(member.pk, sitting_of(frames[900:]))["awaiting_review"] is False


def test_approval_during_an_upload_does_not_cover_it(make_member):
    newcomer = make_member(approved=False)
    add_crops(newcomer, get_crops(0))
    approve_people([newcomer.pk])
    add_uploads(newcomer, [("1.jpg", file) for file in photos(1)], Contributor.OWNER)
    assert identify_name(1, Audience.PUBLIC) is None


def test_the_notice_does_not_tell_whether_a_face_is_enrolled(ada, member_client):
    shy = enrol_person("Shy", 1, Visibility.PRIVATE)
    assert f"4 photos are {WAITING}" in upload(member_client, photos(1))
    assert Person.objects.get(pk=ada.pk).duplicate_candidate == shy


def test_site_without_approval_quarantines_only_second_face(member, member_client):
    with lock_gallery() as site:
        site.require_approval = False
        site.save()
    assert WAITING not in upload(member_client, photos(0))
    assert f"4 photos are {WAITING}" in upload(member_client, photos(1))
    assert [identify_name(0), identify_name(1)] == ["Ada", None]


def test_what_an_admin_adds_does_not_wait(member, admin_client):
    upload(admin_client, photos(0))
    upload(admin_client, photos(1), f"/manage/people/{member.pk}/upload/")
    assert [identify_name(0), identify_name(1)] == ["Grace", "Ada"]
