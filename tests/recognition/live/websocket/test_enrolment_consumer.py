import itertools
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from websockets.exceptions import ConnectionClosed, InvalidStatus

from gallery.erasure import erase_people
from gallery.models import Photo
from recognition.enrolment.capture_steps import (
    FRONT_FRAME_COUNT,
    CaptureStateMachine,
    CaptureStep,
)
from tests.support.faces import encode_jpeg, render_scene
from tests.support.galleries import identify_name


@pytest.fixture
def capture(open_camera, member_client, socket_server):
    """Ada's capture socket, on a clock that makes each frame a fifth of a second."""
    socket_server.set_frame_interval(0.2)
    return open_camera(member_client, "enrol")


def offer(turn):
    return SimpleNamespace(is_kept=True, face=SimpleNamespace(yaw_ratio=turn))


def test_turns_are_measured_from_the_persons_own_straight_ahead():
    guide = CaptureStateMachine()
    steps = [guide.update_progress(offer(0.3), 0).step for _ in range(FRONT_FRAME_COUNT + 3)]
    assert steps == [CaptureStep.FRONT] * (FRONT_FRAME_COUNT - 1) + [CaptureStep.LEFT] * 4
    guidance = [guide.update_progress(offer(turn), 0) for turn in (0.0, 0.0, 0.6, 0.6, 0.6, 0.0, 0.0)]
    assert [each.step for each in guidance] == [CaptureStep.LEFT] * 3 + [CaptureStep.RIGHT] * 3 + [CaptureStep.DONE]
    assert [each.progress for each in guidance] == sorted(each.progress for each in guidance)


def test_someone_who_never_turns_is_done_within_twenty_seconds(capture, ada, member):
    replies = []
    capture.play_until(
        ada.enrolment_clip, lambda reply: replies.append(reply) or reply["step"] == "done", max_frame_count=100
    )
    assert [step for step, _ in itertools.groupby(reply["step"] for reply in replies)] == list(CaptureStep)
    assert len(replies) * 0.2 < 15
    assert sorted(replies[-1]["saved"]["photos"]) == sorted(photo.get_absolute_url() for photo in member.photos.all())


def test_a_capture_is_saved_once_as_one_sitting_and_counts_at_once(capture, open_camera, ada, member, member_client):
    saved = capture.run_capture(ada.enrolment_clip)["saved"]
    assert capture.request_reply(ada.enrolment_clip[0])["saved"] == saved
    assert 5 <= len(saved["photos"]) == member.photos.count() <= 12
    assert member.photos.values("capture_session_id").distinct().count() == 1
    open_camera(member_client).wait_for_names(ada.clip, "Ada")


def test_unusable_frames_get_a_hint_and_make_no_progress(capture, ada, ben):
    views = {
        "No face in view": render_scene(),
        "One person only": render_scene(ada.photos[0], ben.photos[0]),
    }
    capture.send_option(skip="left")
    assert "error" in capture.request_reply('{"skip": "front"}')
    assert "error" in capture.request_reply('{"skip": []}')
    for hint, view in views.items():
        reply = capture.play_until(
            [encode_jpeg(view)], lambda reply, hint=hint: reply["hint"] == hint, max_frame_count=20
        )
        assert (reply["step"], reply["progress"]) == ("front", 0)


@pytest.mark.parametrize(
    "first_person_frame_count", [1, FRONT_FRAME_COUNT // 2, FRONT_FRAME_COUNT + 2, FRONT_FRAME_COUNT + 24]
)
def test_capture_is_refused_when_person_changes(capture, ada, ben, first_person_frame_count):
    for frame in itertools.islice(itertools.cycle(ada.enrolment_clip[:3]), first_person_frame_count):
        capture.request_reply(frame)
    reply = capture.play_until(ben.enrolment_clip[:3], lambda reply: reply["step"] == "done")
    assert "seems to have changed" in reply["refused"]
    assert capture.request_reply(ada.enrolment_clip[0])["refused"] == reply["refused"]
    assert not Photo.objects.exists()


def test_capture_drops_single_frame_of_another_person(capture, ada, ben, member):
    assert "saved" in capture.run_capture([*ada.enrolment_clip[::2], ben.enrolment_clip[0]])
    assert [identify_name(face, viewer=member) for face in (0, 1)] == ["Ada", None]


def test_a_capture_that_is_abandoned_stores_nothing(capture, ada):
    capture.play_until(ada.enrolment_clip, lambda reply: reply["step"] == "left")
    capture.socket.close()
    assert not Photo.objects.exists()


def test_a_capture_that_cannot_be_saved_says_so(capture, ada, monkeypatch):
    def fail(*args):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr("recognition.enrolment.store.PhotoEmbedding.objects.bulk_create", fail)
    reply = capture.run_capture(ada.enrolment_clip)
    assert "could not save" in reply["refused"]
    assert "saved" not in reply
    assert not Photo.objects.exists()


def test_a_full_page_is_refused(capture, ada, member, member_client):
    [crop] = ada.get_crops(slice(1))
    fields = {"landmarks": crop.landmarks.tolist(), "eye_distance": crop.eye_distance, "jpeg": crop.jpeg}
    Photo.objects.bulk_create(Photo(person=member, **fields) for _ in range(200))
    assert "Delete some" in member_client.get("/enrol/").text
    assert "at most 200 photos" in capture.run_capture(ada.enrolment_clip)["refused"]


def test_only_someone_who_has_consented_can_capture(capture, open_camera, member):
    with pytest.raises(InvalidStatus, match="403"):
        open_camera(path="enrol")
    erase_people([member.pk])
    with pytest.raises(ConnectionClosed):
        capture.receive_reply()
