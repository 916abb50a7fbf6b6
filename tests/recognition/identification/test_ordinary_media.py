"""Files as people really have them give the same result as clean ones, through the commands and the API."""

import io
import json
from fractions import Fraction

import cv2
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from gallery.models import Photo
from recognition.api.keys import create_key
from recognition.reference import load_reference
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from tests.support.faces import encode_jpeg, get_jitter, render_crowd, render_scene
from tests.support.galleries import enrol_person, get_portrait, identify_name, run_command
from tests.support.video_formats import encode_video, zero_middle_bytes

pytestmark = pytest.mark.django_db


def identify_faces(path):
    """The faces of each frame."""
    return [json.loads(line)["faces"] for line in run_command("identify", "--json", path).splitlines()]


def write_jpeg(path, pixels):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encode_jpeg(pixels))
    return path


def render_clip(frame_count):
    return [
        render_scene(get_portrait(0), size=(320, 240), scale=1.3, **get_jitter(index)) for index in range(frame_count)
    ]


def test_sideways_photo_is_named_with_the_box_in_its_own_pixels(tmp_path):
    enrol_person("Ada", 0)
    upright = render_scene(get_portrait(0), shift=(-150, -60))
    [[expected]] = identify_faces(write_jpeg(tmp_path / "upright.jpg", upright))
    x, y, width, height = expected["box"]
    expected_boxes = {
        1: [y, 640 - x - width, height, width],
        2: [640 - x - width, 480 - y - height, width, height],
        3: [480 - y - height, x, height, width],
    }
    for quarter_turns, expected_box in expected_boxes.items():
        [[face]] = identify_faces(write_jpeg(tmp_path / "rotated.jpg", np.rot90(upright, quarter_turns)))
        assert (face["name"], face["box"]) == ("Ada", pytest.approx(expected_box, abs=5))


def test_sideways_photo_is_enrolled_upright(tmp_path):
    write_jpeg(tmp_path / "Ada" / "sideways.jpg", np.rot90(render_scene(get_portrait(0, 0))))
    run_command("import_people", tmp_path)
    [face] = find_faces(Frame.from_jpeg(bytes(Photo.objects.get().jpeg)), load_reference().locator)
    assert face.roll_degrees == pytest.approx(0, abs=3)


def test_sideways_damaged_video_is_enrolled_from_its_readable_frames(tmp_path):
    (tmp_path / "Ada").mkdir()
    zero_middle_bytes(encode_video(tmp_path / "Ada" / "h264.mp4", [np.rot90(image) for image in render_clip(60)]))
    run_command("import_people", tmp_path)
    assert identify_name(0) == "Ada"


def test_anamorphic_and_sideways_videos_are_named(tmp_path):
    def set_ratio(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)

    enrol_person("Ada", 0)
    narrow = [cv2.resize(image, (160, 240), interpolation=cv2.INTER_AREA) for image in render_clip(10)]
    anamorphic = encode_video(tmp_path / "h264.mp4", narrow, set_ratio)
    sideways = encode_video(tmp_path / "h264.mkv", [np.rot90(image, 3) for image in render_clip(10)])
    for path in (anamorphic, sideways):
        assert [face["name"] for face in identify_faces(path)[-1]] == ["Ada"]


def test_damaged_video_is_identified_to_its_end_and_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("os.nice", int, raising=False)
    enrol_person("Ada", 0)
    path, output = zero_middle_bytes(encode_video(tmp_path / "h264.mp4", render_clip(100))), io.StringIO()
    with pytest.raises(CommandError, match="1 file could not be read"):
        call_command("identify", "--json", path, stdout=output)
    *_, last_frame, report = map(json.loads, output.getvalue().splitlines())
    assert (last_frame["seconds"], last_frame["faces"][0]["name"]) == (3.96, "Ada")
    assert "damaged or cut off" in report["error"]


def test_video_frame_has_the_faces_of_its_photo(tmp_path):
    """The crowd is too small for a search of moving regions, and appears between two of a live camera's sweeps."""
    crowd = render_crowd()
    [photo_faces] = identify_faces(write_jpeg(tmp_path / "crowd.jpg", crowd))
    frames = identify_faces(encode_video(tmp_path / "h264.mp4", [np.full_like(crowd, 60)] * 2 + [crowd] * 3))
    assert len(photo_faces) == 24
    assert [len(faces) for faces in frames] == [0, 0, 24, 24, 24]


def test_reaching_the_face_limit_is_reported(tmp_path, client, monkeypatch):
    for module in ("vision.detection.cascade", "vision.results"):
        monkeypatch.setattr(f"recognition.{module}.MAX_FACE_COUNT", 5)
    photo = write_jpeg(tmp_path / "crowd.jpg", render_crowd())
    video = encode_video(tmp_path / "h264.mp4", [render_crowd()] * 2)
    results = [json.loads(line) for line in run_command("identify", "--json", photo, video).splitlines()]
    results.append(client.post("/live/photo/", {"photo": io.BytesIO(photo.read_bytes())}).json())
    assert [(len(result["faces"]), result["face_limit"]) for result in results] == [(5, 5)] * 4
    assert run_command("identify", photo, video).count("stopped at its limit") == 2

    headers = {"x-api-key": str(create_key("Tests", created_by=None))}
    response = client.post("/api/v1/recognition/recognize", {"file": io.BytesIO(photo.read_bytes())}, headers=headers)
    assert (len(response.json()["result"]), response.json()["face_limit"]) == (5, 5)
