import base64
import io
import itertools
import random
import threading

import numpy as np
import pytest
from PIL import Image
from websockets.exceptions import ConnectionClosed, InvalidStatus

from recognition.live.websocket.recognition_consumer import RecognitionConsumer
from recognition.vision.camera import Camera
from tests.support.faces import encode_jpeg, render_crowd, render_scene
from tests.support.socket_client import get_face_names

EMPTY_ROOM = encode_jpeg(render_scene())


def test_a_reply_has_the_documented_form(open_camera, ada, member):
    ada.enrol(member)
    reply = open_camera().wait_for_names(ada.clip, "Ada")
    [face] = reply["faces"]
    x, y, width, height = face["box"]
    assert isinstance(face["track"], int)
    assert 0.5 < face["certainty"] <= 1
    assert len(face["landmarks"]) == 5
    assert all(x < across < x + width and y < down < y + height for across, down in face["landmarks"])


def test_reply_reports_the_face_limit_only_when_it_is_reached(open_camera, monkeypatch):
    crowd = encode_jpeg(render_crowd())
    assert open_camera().request_reply(crowd).keys() == {"frame", "faces"}
    for module in ("detection.cascade", "results"):
        monkeypatch.setattr(f"recognition.vision.{module}.MAX_FACE_COUNT", 5)
    reply = open_camera().request_reply(crowd)
    assert (len(reply["faces"]), reply["face_limit"]) == (5, 5)


def test_the_server_says_nothing_unasked_and_counts_from_one(open_camera):
    camera = open_camera()
    with pytest.raises(TimeoutError):
        camera.receive_reply(timeout=0.3)
    assert [camera.request_reply(EMPTY_ROOM) for _ in range(2)] == [
        {"frame": 1, "faces": []},
        {"frame": 2, "faces": []},
    ]


def test_bad_messages_get_an_error_and_the_socket_stays_open(open_camera):
    camera = open_camera()
    too_large = encode_jpeg(np.zeros((2168, 3848), np.uint8))
    bad_options = ['{"eigenfaces": -1}', '{"eigenfaces": true}', '{"eigenfaces": "9"}', '{"skip": "left"}', "{}", "[1]"]
    bad = [b"", "", "hello", b"not a JPEG", EMPTY_ROOM[: len(EMPTY_ROOM) // 2], too_large, *bad_options]
    for position, message in enumerate(bad, 1):
        reply = camera.request_reply(message)
        assert (reply["frame"], set(reply)) == (position, {"frame", "error"})
    assert "3840x2160" in camera.request_reply(too_large)["error"]
    assert camera.request_reply(EMPTY_ROOM)["faces"] == []


def test_a_flood_is_answered_by_its_newest_frames(open_camera, ada):
    camera = open_camera()
    for _ in range(599):
        camera.socket.send(EMPTY_ROOM)
    camera.socket.send(b"last")
    replies = [camera.receive_reply()]
    while replies[-1]["frame"] < 600:
        replies.append(camera.receive_reply())
    positions = [reply["frame"] for reply in replies]
    assert positions == sorted(set(positions))
    assert len(replies) < 300
    assert "error" in replies[-1]


def test_a_large_frame_does_not_hold_up_other_cameras(open_camera, monkeypatch):
    entered, released = threading.Event(), threading.Event()
    see = Camera.see

    def see_large_frames_slowly(camera, frame, *rest):
        if frame.width == 3840:
            entered.set()
            released.wait(20)
        return see(camera, frame, *rest)

    monkeypatch.setattr(Camera, "see", see_large_frames_slowly)
    large, small = open_camera(), open_camera()
    large.socket.send(encode_jpeg(render_scene(size=(3840, 2160))))
    assert entered.wait(60)
    small.socket.send(EMPTY_ROOM)
    assert small.receive_reply(timeout=10) == {"frame": 1, "faces": []}
    for _ in range(3):
        large.socket.send(b"arrives meanwhile")
    assert small.request_reply(EMPTY_ROOM)["frame"] == 2
    released.set()
    assert [large.receive_reply()["frame"], large.receive_reply()["frame"]] == [1, 4]


def test_only_a_camera_that_proves_costly_moves_off_the_event_loop(open_camera, monkeypatch):
    def in_thread(*_):
        return {"in_thread": threading.current_thread().name.startswith("slow-frames")}

    monkeypatch.setattr(RecognitionConsumer, "process_frame", in_thread)
    for seconds, expected in [(0.0005, [False, False]), (0.1, [False, True])]:
        monkeypatch.setattr(
            "recognition.live.websocket.recognition_consumer.thread_time", itertools.count(step=seconds).__next__
        )
        camera = open_camera()
        assert [camera.request_reply(EMPTY_ROOM)["in_thread"] for _ in range(2)] == expected


def test_stages_come_only_while_asked_for(open_camera, ada):
    camera = open_camera()
    camera.wait_for_names(ada.clip, None)

    def reconstruction_error(eigenfaces):
        camera.send_option(eigenfaces=eigenfaces)
        stages = camera.request_reply(ada.clip[0])["stages"]
        assert set(stages) == {"motion", "crossings", "regions", "normalised", "reconstruction"}
        face, rebuilt = (Image.open(io.BytesIO(base64.b64decode(stages[k]))) for k in ("normalised", "reconstruction"))
        return 1 - np.corrcoef(np.ravel(face), np.ravel(rebuilt))[0, 1]

    assert reconstruction_error(10**6) < reconstruction_error(10) < reconstruction_error(0)
    camera.send_option(eigenfaces=None)
    assert "stages" not in camera.request_reply(ada.clip[0])


def test_only_the_sites_own_pages_may_connect(open_camera, socket_server):
    assert open_camera(origin=f"http://{socket_server.host}").request_reply(EMPTY_ROOM)["frame"] == 1
    for origin in ("https://example.com", "http://127.0.0.1:1", "null", f"http://{socket_server.host}.example.com"):
        with pytest.raises(InvalidStatus, match="403"):
            open_camera(origin=origin)


def test_a_host_name_that_is_not_the_sites_is_refused(open_camera, settings):
    settings.ALLOWED_HOSTS = ["faces.example"]
    with pytest.raises(InvalidStatus, match="403"):
        open_camera()


@pytest.mark.parametrize("count", [1000, pytest.param(10_000, marks=pytest.mark.slow)])
def test_damaged_messages_each_get_a_reply(open_camera, ada, count):
    dice = random.Random(1)
    small = Image.fromarray(ada.photos[0]).convert("RGB")
    originals = []
    for mode, options in [("RGB", {}), ("RGB", {"progressive": True}), ("L", {}), ("CMYK", {})]:
        small.convert(mode).save(file := io.BytesIO(), "JPEG", **options)
        originals.append(file.getvalue())

    def damaged():
        data = bytearray(dice.choice(originals))
        # Half of the damage goes to the headers, where one byte changes the most.
        at = dice.randrange(dice.choice([700, len(data)]))
        match dice.randrange(5):
            case 0:
                del data[at:]
            case 1:
                data[at : at + 4] = dice.randbytes(4)
            case 2:
                data[at:at] = dice.randbytes(dice.randrange(1, 40))
            case 3:
                del data[at : at + dice.randrange(1, 200)]
            case _:
                return data[at : at + dice.randrange(120)].decode("latin-1")
        return bytes(data)

    camera, errors = open_camera(), 0
    for position in range(1, count + 1):
        reply = camera.request_reply(damaged())
        assert reply["frame"] == position
        assert ("error" in reply) != ("faces" in reply)
        errors += "error" in reply
    assert count / 2 < errors < count
    assert get_face_names(camera.wait_for_names(ada.clip, None)) == [None]


def test_the_65th_camera_from_one_address_waits_for_a_free_seat(open_camera):
    cameras = [open_camera() for _ in range(64)]
    with pytest.raises(ConnectionClosed, match="At most 64 cameras") as refusal:
        open_camera().receive_reply()
    assert refusal.value.rcvd.code == 4429
    cameras[0].socket.close()
    assert cameras[1].request_reply(EMPTY_ROOM)["frame"] == 1
    assert open_camera().request_reply(EMPTY_ROOM)["frame"] == 1
