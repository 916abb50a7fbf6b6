import random
import subprocess
import sys
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from recognition.media.errors import DamagedVideoError, InvalidMediaError
from recognition.media.video_writer import VideoWriter
from recognition.media.videos import Video
from tests.support.faces import get_jitter, load_orl_people, render_scene
from tests.support.image_formats import corrupt_bytes
from tests.support.processes import PROJECT_DIRECTORY
from tests.support.video_formats import CONTAINERS, FRAME_RATE, encode_video, zero_middle_bytes

FRAME_COUNT = 100
LAST_SECONDS = (FRAME_COUNT - 1) / FRAME_RATE


@pytest.fixture(scope="module")
def images():
    portrait = next(iter(load_orl_people().values()))[0]
    return [render_scene(portrait, size=(160, 128), scale=0.9, **get_jitter(index)) for index in range(FRAME_COUNT)]


def read_timestamps(path):
    return [seconds for seconds, _ in Video(path).read_frames()]


def read_timestamps_of_damaged(path):
    timestamps = []
    with pytest.raises(DamagedVideoError, match="damaged or cut off"):
        timestamps.extend(seconds for seconds, _ in Video(path).read_frames())
    return timestamps


def assert_first_frame_shows(path, expected):
    _, frame = next(Video(path).read_frames())
    assert frame.grey.shape == expected.shape
    assert cv2.absdiff(frame.grey, expected).mean() < 5


@pytest.mark.parametrize("name", CONTAINERS)
def test_whole_file_is_read_and_a_truncated_one_is_reported(tmp_path, images, name):
    path = encode_video(tmp_path / name, images)
    assert read_timestamps(path) == pytest.approx(np.arange(FRAME_COUNT) / FRAME_RATE, abs=0.05)
    content = path.read_bytes()
    for fraction in (0.4, 0.85):
        path.write_bytes(content[: int(fraction * len(content)) | 1])
        assert 0.2 * FRAME_COUNT < len(read_timestamps_of_damaged(path)) < FRAME_COUNT


@pytest.mark.parametrize("name", ["h264.mp4", "mpeg4.mov", "h264.mkv", "vp8.webm", "mpeg4.avi", "wmv2.wmv"])
def test_frames_after_a_damaged_stretch_are_read(tmp_path, images, name):
    timestamps = read_timestamps_of_damaged(zero_middle_bytes(encode_video(tmp_path / name, images)))
    assert len(timestamps) >= 0.7 * FRAME_COUNT
    assert timestamps[-1] >= 0.8 * LAST_SECONDS  # AVI has no timestamps, so its later frames move up


@pytest.mark.parametrize("name", ["h264.mp4", "mpeg4.mov"])
def test_frames_hidden_by_an_edit_list_are_not_damage(tmp_path, images, name):
    def use_one_keyframe(stream):
        stream.cctx.gop_size = FRAME_COUNT

    path = encode_video(tmp_path / name, images, use_one_keyframe, first_index=-75)
    assert read_timestamps(path) == pytest.approx(np.arange(25) / FRAME_RATE)
    assert_first_frame_shows(path, images[75])


def test_transport_stream_may_start_between_keyframes(tmp_path, images):
    path = encode_video(tmp_path / "h264.ts", images)
    path.write_bytes(path.read_bytes()[40 * 188 :])
    assert 0.5 * FRAME_COUNT < len(read_timestamps(path)) < FRAME_COUNT


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "mpeg4.avi", "h264.ts"])
@pytest.mark.parametrize("ratio", [Fraction(4, 3), Fraction(2), Fraction(8, 9)])
def test_anamorphic_frames_get_square_pixels(tmp_path, images, name, ratio):
    def set_ratio(stream):
        stream.cctx.sample_aspect_ratio = ratio

    stored = cv2.resize(images[0], (int(160 / ratio), 128), interpolation=cv2.INTER_AREA)
    assert_first_frame_shows(encode_video(tmp_path / name, [stored] * 3, set_ratio), images[0])


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv"])
@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_display_matrix_is_applied(tmp_path, images, name, quarter_turns, is_mirrored):
    def set_matrix(stream):
        stream.set_display_rotation(90 * quarter_turns, hflip=is_mirrored)  # anticlockwise, and then the flip

    stored = np.rot90(np.fliplr(images[0]) if is_mirrored else images[0], -quarter_turns)
    assert_first_frame_shows(encode_video(tmp_path / name, [stored] * 3, set_matrix), images[0])


@pytest.mark.parametrize("colour_matrix", [9, 10, 14], ids=["BT.2020", "BT.2020 constant luminance", "ICtCp"])
def test_ten_bit_hdr_frames_are_read(tmp_path, images, colour_matrix):
    def use_hlg(stream):
        stream.cctx.pix_fmt = "yuv420p10le"
        stream.cctx.color_trc, stream.cctx.color_primaries, stream.cctx.colorspace = 18, 9, colour_matrix

    assert_first_frame_shows(encode_video(tmp_path / "h264.mp4", images[:3], use_hlg), images[0])


def test_metadata_that_is_not_utf8_is_ignored(tmp_path, images):
    path = encode_video(tmp_path / "mpeg4.avi", images[:3], lambda stream: stream.metadata.update(title="cafe"))
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert len(read_timestamps(path)) == 3


def test_random_damage_gives_frames_or_invalid_media_error(tmp_path, images):
    rng, path, refusal_count = random.Random(0), tmp_path / "damaged.mp4", 0
    originals = [encode_video(tmp_path / name, images[:3]).read_bytes() for name in CONTAINERS]
    for _ in range(300):
        path.write_bytes(corrupt_bytes(rng.choice(originals), rng))
        try:
            assert read_timestamps(path)
        except InvalidMediaError:
            refusal_count += 1
    assert 30 < refusal_count < 270


def test_playlist_with_a_video_suffix_is_refused(tmp_path, images):
    encode_video(tmp_path / "h264.mkv", images[:3])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile h264.mkv\n")
    with pytest.raises(InvalidMediaError, match="format that cannot be read"):
        Video(tmp_path / "list.mp4")


def test_file_with_only_audio_is_refused(tmp_path):
    with av.open(tmp_path / "audio.mkv", "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame))
    with pytest.raises(InvalidMediaError, match="no video stream"):
        Video(tmp_path / "audio.mkv")


def test_writer_keeps_timestamps_and_accepts_odd_and_changing_sizes(tmp_path):
    writer, timestamps = VideoWriter(tmp_path / "out.mp4", 65, 33, Fraction(25)), [0, 0.04, 0.5, 2]
    for index, seconds in enumerate(timestamps):
        writer.write_frame(np.zeros((33 + index, 65, 3), np.uint8), seconds)
    writer.close()
    assert read_timestamps(tmp_path / "out.mp4") == pytest.approx(timestamps)


@pytest.mark.slow
def test_web_process_does_not_import_pyav():
    code = "import sys, facesite.asgi; sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=PROJECT_DIRECTORY, check=True)
