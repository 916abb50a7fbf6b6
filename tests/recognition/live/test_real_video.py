"""Real clips over the real socket, at the pace at which they were filmed."""

import numpy as np
import pytest

from gallery.review import approve_people
from tests.support.faces import encode_jpeg, render_scene
from tests.support.socket_client import get_face_names, read_video_jpegs

FPS = 25


@pytest.fixture
def play(open_camera, socket_server):
    """Plays frames to a new camera, on a clock that goes by frames so that the test need not wait."""

    def play(frames, path="live", client=None, fps=FPS):
        socket_server.set_frame_interval(1 / fps)
        camera = open_camera(client, path)
        return [camera.request_reply(frame) for frame in frames]

    return play


@pytest.mark.parametrize("clip", ["talking_face.mp4", "close_up.mp4"])
def test_a_person_is_named_and_strangers_never_are(play, research_directory, member, member_client, clip):
    video = research_directory / "faces" / "video"
    assert "saved" in play(read_video_jpegs(video / "webcam" / clip, 0, 15 * FPS), "enrol", member_client)[-1]
    approve_people([member.pk])
    replies = play(read_video_jpegs(video / "webcam" / clip, 30 * FPS, 20 * FPS))
    named = np.mean(["Ada" in get_face_names(reply) for reply in replies])
    print(f"{clip}: named in {named:.1%} of {len(replies)} frames")
    assert named >= 0.94
    speakers = sorted((video / "speakers").iterdir())
    assert len(speakers) == 6
    for speaker in speakers:
        assert {name for reply in play(read_video_jpegs(speaker)) for name in get_face_names(reply)} == {None}


def test_two_people_who_tilt_their_heads_keep_their_own_tracks(play, research_directory):
    replies = play(read_video_jpegs(research_directory / "faces/video/several/two_tilt_heads.gif"), fps=10)
    tracks = [[face["track"] for face in sorted(reply["faces"], key=lambda face: face["box"][0])] for reply in replies]
    pairs = [tuple(each) for each in tracks if len(each) == 2]
    assert len(set(pairs)) == 1
    assert len(pairs) >= 0.9 * len(replies)


def test_someone_who_sits_still_is_not_lost_when_the_light_changes(play, ada, member):
    ada.enrol(member)
    still = render_scene(ada.photos[5])
    replies = play([encode_jpeg(still)] * 10 * FPS + [encode_jpeg((still * 0.6).astype(np.uint8))] * 2 * FPS)[
        FPS // 2 :
    ]
    assert {(face["track"], face["name"]) for reply in replies for face in reply["faces"]} == {
        (replies[0]["faces"][0]["track"], "Ada")
    }
    assert all(reply["faces"] for reply in replies)
