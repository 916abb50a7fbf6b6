import cv2
import numpy as np
import pytest
from skimage import data

from recognition.evaluation.degradations import DEGRADATIONS
from recognition.vision.detection.window_filters import WINDOW_SIDE_CELLS, score_windows
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from recognition.vision.quality import QualityIssue, check_enrolment_quality, check_probe_quality
from tests.support.faces import load_astronaut, load_orl_people, render_crowd, render_scene


def faces_in(pixels, detector):
    return find_faces(Frame.from_pixels(pixels), detector)


def test_finds_faces_that_fill_their_photos(detector):
    counts = [len(faces_in(photo, detector)) for photos in load_orl_people().values() for photo in photos]
    assert counts.count(1) >= 0.99 * len(counts) and max(counts) == 1


def test_the_landmarks_lie_on_the_astronauts_features(detector):
    (face,) = faces_in(load_astronaut(), detector)
    model_labelled = [[204, 101], [247, 103], [224, 126], [202, 140], [245, 142]]
    assert np.abs(face.landmarks - model_labelled).max() < 5


@pytest.mark.parametrize("scale", [0.75, 1, 1.7, 2.6, 4])
@pytest.mark.parametrize("tilt", [-45, -20, 0, 30, 45])
def test_finds_a_face_at_any_scale_and_tilt(detector, photos, scale, tilt):
    for person in photos[:4]:
        (plain,) = faces_in(person[0], detector)
        (face,) = faces_in(render_scene(person[0], scale=scale, roll_degrees=tilt), detector)
        assert face.roll_degrees - plain.roll_degrees == pytest.approx(tilt, abs=5)
        assert face.eye_distance == pytest.approx(scale * plain.eye_distance, rel=0.1)


def test_finds_faces_that_are_a_fifth_covered(detector, photos):
    cover = next(each.apply for each in DEGRADATIONS if each.title == "Occlusion")
    random, found = np.random.default_rng(0), []
    for picture in (render_scene(photo) for person in photos for photo in person[:4]):
        (plain,) = faces_in(picture, detector)
        found.append([face.overlaps(plain) for face in faces_in(cover(picture, plain, 0.2, random), detector)])
    assert found.count([True]) >= 0.9 * len(found)


def test_finds_everybody_in_a_crowd(detector, photos):
    crowd = np.vstack(
        [render_scene(*(each[row] for each in photos[:8]), size=(1280, 180), scale=1.3) for row in range(4)]
    )
    assert len(faces_in(crowd, detector)) == 32


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_find_faces_finds_a_rotated_crowd(detector, quarter_turns):
    assert len(faces_in(np.rot90(render_crowd(), quarter_turns), detector)) == 24


@pytest.mark.parametrize("name", ["brick", "coins", "grass", "page", "coffee", "rocket", "moon"])
def test_clutter_is_not_a_face(detector, name):
    assert faces_in(getattr(data, name)(), detector) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (33, 35), (60, 3000), (480, 640)])
def test_a_blank_picture_of_any_shape_has_no_face(detector, shape):
    assert faces_in(np.full(shape, 128, np.uint8), detector) == []


def test_window_scores_are_the_templates_dot_products(detector):
    planes, (weights, biases) = np.random.default_rng(0).random((8, 11, 13), np.float32), detector.window_filters
    windows = np.lib.stride_tricks.sliding_window_view(planes, (WINDOW_SIDE_CELLS, WINDOW_SIDE_CELLS), axis=(1, 2))
    expected = np.einsum("krcyx,tyxk->trc", windows, weights) + biases[:, None, None]
    assert np.allclose(score_windows(planes, weights, biases), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "hint"),
    [
        (lambda picture: picture, None),
        (lambda picture: picture // 4, None),
        (lambda picture: picture // 24, QualityIssue.TOO_DARK),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 9), QualityIssue.BLURRED),
        (lambda picture: picture[:, :330], QualityIssue.OUT_OF_FRAME),
    ],
)
def test_a_face_that_cannot_be_judged_gets_a_hint(detector, photos, spoil, hint):
    picture = render_scene(photos[0][0])
    (face,) = faces_in(picture, detector)
    assert check_probe_quality(Frame.from_pixels(spoil(picture)), face, detector) is hint
    assert check_probe_quality(Frame.from_pixels(picture), face.scale_by(0.2), detector) is QualityIssue.TOO_SMALL


def test_eigenfeatures_notice_covered_eyes(detector, photos):
    texture, hints = data.brick(), []
    for person in photos:
        picture = render_scene(person[0])
        (face,) = faces_in(picture, detector)
        (left, top), (right, _) = face.landmarks[:2].astype(int)
        picture[top - 25 : top + 25, left - 30 : right + 30] = texture[:50, : right - left + 60]
        frame = Frame.from_pixels(picture)
        hints.append(check_enrolment_quality(frame, Face(face.points), detector))
    assert hints.count(QualityIssue.OCCLUDED) >= 10
