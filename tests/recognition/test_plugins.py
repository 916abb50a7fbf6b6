"""Another detector and another descriptor plug in from this file alone."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest
from skimage import data

from recognition.live.recognition_session import RecognitionSession
from recognition.live.viewers import Viewer, load_viewer_contexts
from recognition.reference import load_reference
from recognition.runtime import get_runtime
from recognition.vision.alignment import AlignmentSpec
from recognition.vision.descriptors.calibration import ScoreCalibration, fit_impostor_tail
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.detection.hog import compute_hog_cells
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from recognition.vision.matching.scores import compute_impostor_scores
from recognition.vision.numeric.arrays import l2_normalise
from recognition.vision.pipeline import describe_crop
from recognition.vision.quality import QualityIssue, check_enrolment_quality
from tests.support.faces import get_jitter, render_scene
from tests.support.galleries import get_crops, get_portrait, run_command, run_job, write_people


class YuNetDetector(FaceDetector):
    def __init__(self, model_path):
        self._model_path = str(model_path)

    def detect_faces(self, frame, region, min_eye_distance, known=(), *, is_exhaustive=True):
        left, top, width, height = region
        image = cv2.cvtColor(frame.grey[top : top + height, left : left + width], cv2.COLOR_GRAY2BGR)
        _, rows = cv2.FaceDetectorYN.create(self._model_path, "", (width, height), 0.7).detect(image)
        faces = [
            Face.from_landmarks(row[4:14].reshape(5, 2) + np.array([left, top]))
            for row in ([] if rows is None else rows)
        ]
        return [face for face in faces if face.eye_distance >= min_eye_distance and not any(map(face.overlaps, known))]

    def get_part_visibility(self, frame, face):
        return load_reference().locator.get_part_visibility(frame, face)


@dataclass(frozen=True, eq=False)
class HogDescriptor(Descriptor):
    """Histograms of oriented gradients, less those of a mean face."""

    name = "hog"
    embedding_size = 12 * 15 * 8

    mean: np.ndarray | float = 0.0

    def describe(self, frame, face):
        patch = AlignmentSpec(50, 62, eye_distance=18, eye_row=26).align_face(frame, face.transform)
        return l2_normalise(l2_normalise(compute_hog_cells(patch).ravel()) - self.mean)


@pytest.fixture
def yunet(research_directory):
    return YuNetDetector(research_directory / "models/face_detection_yunet_2023mar.onnx")


@pytest.fixture
def hog_descriptor(detector):
    """Fitted to people whom the tests do not enrol."""

    def describe_people(descriptor):
        people = (get_crops(face, range(2)) for face in range(4, 26))
        return np.array([[describe_crop(crop, detector, descriptor) for crop in crops] for crops in people], np.float32)

    descriptor = HogDescriptor("hog-1", ScoreCalibration(0, 1))
    descriptor = replace(descriptor, mean=describe_people(descriptor).mean(axis=(0, 1)))
    return replace(
        descriptor, calibration=fit_impostor_tail(compute_impostor_scores(list(describe_people(descriptor))))
    )


def test_site_runs_with_yunet_and_registered_descriptor(db, yunet, hog_descriptor, admin_client, tmp_path, monkeypatch):
    monkeypatch.setattr("recognition.runtime.load_reference", lambda: replace(load_reference(), locator=yunet))
    get_runtime.cache_clear()
    get_runtime().model_store.descriptors.register_descriptor(hog_descriptor)
    run_command("import_people", write_people(tmp_path / "people", {"Ada": 0, "Ben": 1}), "--public")
    assert run_job(descriptor="hog").message == "Version 1 is active: hog, 2 people, 10 photos."
    assert 'value="hog"' in admin_client.get("/manage/training/").text

    session, context = RecognitionSession(get_runtime().model), load_viewer_contexts([Viewer()])[Viewer()]
    assert context.matcher.descriptor is hog_descriptor
    portraits = [get_portrait(face, 0) for face in range(3)]
    for index in range(8):
        frame = Frame.from_pixels(render_scene(*portraits, size=(900, 480), **get_jitter(index)))
        result = session.process_frame(frame, index / 10, context)
    faces = sorted(result.faces, key=lambda face: face.face.box)
    assert [result.names.get(face.person_id) for face in faces] == ["Ada", "Ben", None]
    assert {(type(face.face), face.track_id) for face in faces} == {(Face, 1), (Face, 2), (Face, 3)}


def test_face_from_another_detector_is_tested_for_occlusion(yunet, photos):
    issues = []
    for person in photos:
        image = render_scene(person[0])
        (face,) = find_faces(Frame.from_pixels(image), yunet)
        uncovered_issue = check_enrolment_quality(Frame.from_pixels(image), face, yunet)
        (left, top), (right, _) = face.landmarks[:2].astype(int)
        image[top - 25 : top + 25, left - 30 : right + 30] = data.brick()[:50, : right - left + 60]
        issues.append((uncovered_issue, check_enrolment_quality(Frame.from_pixels(image), face, yunet)))
    assert issues.count((None, QualityIssue.OCCLUDED)) >= 10


def test_registry_rejects_duplicate_name(descriptor):
    with pytest.raises(ValueError, match="'gradients' is already registered"):
        load_reference().descriptors.register_descriptor(descriptor)
