"""The quality gate: whether a face may be identified or enrolled."""

from enum import StrEnum, auto

import cv2
import numpy as np

from recognition.vision.alignment import AlignmentSpec
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats


class QualityIssue(StrEnum):
    NO_FACE = auto()
    MULTIPLE_FACES = auto()
    TOO_SMALL = auto()
    TOO_DARK = auto()
    BLURRED = auto()
    OCCLUDED = auto()
    OUT_OF_FRAME = auto()


# Eyes to mouth only, so that neither hair nor the background decides.
INNER_FACE_ALIGNMENT = AlignmentSpec(54, 58, eye_distance=26, eye_row=17)
BORDER = 7  # blurring makes up what lies past the patch's edge, which looks like detail
# Pixels between the eyes. The reference model has seen no smaller face.
MIN_PROBE_EYE_DISTANCE = 18
# Grey levels. A dark skin in good light has as much contrast as any, so brightness is not asked for.
MIN_CONTRAST = 2.5
MIN_SHARPNESS = 0.185  # a blur of about an eighth of the eye distance
# A poor enrolled photo spoils every later match, where a poor probe spoils only its own.
ENROLMENT_MARGIN = 1.15
MIN_ENROLMENT_PART_COUNT = 2  # visible, of the two eyes and the mouth
# A face under this share of the biggest one's size is a passer-by or a poster, and is ignored.
MIN_RELATIVE_FACE_SIZE = 0.6


def _blurs(size: int) -> Floats:
    """Three blurs as matrices, which on so small a patch are faster than filters."""
    identity = np.eye(size, dtype=np.float32)
    return np.array([cv2.GaussianBlur(identity, (1, 0), 0, sigmaY=sigma)[BORDER:-BORDER] for sigma in (0.6, 1.2, 3.0)])


_BLURS_DOWN, _BLURS_ACROSS = _blurs(INNER_FACE_ALIGNMENT.height), _blurs(INNER_FACE_ALIGNMENT.width).mT.copy()


def measure_quality(frame: Frame, face: Face) -> tuple[float, float]:
    """The face's contrast in grey levels, and its sharpness: fine detail as a share of coarse."""
    fine, middle, coarse = (
        _BLURS_DOWN @ INNER_FACE_ALIGNMENT.align_face(frame, face.transform).astype(np.float32) @ _BLURS_ACROSS
    )
    sharpness = cv2.norm(fine, middle) / (cv2.norm(middle, coarse) + 1e-6)
    return float(cv2.meanStdDev(middle)[1].item()), sharpness


def check_probe_quality(frame: Frame, face: Face, detector: FaceDetector, margin: float = 1.0) -> QualityIssue | None:
    """Why this face must not be given a name, or None if it may."""
    if face.eye_distance < MIN_PROBE_EYE_DISTANCE:
        return QualityIssue.TOO_SMALL
    if not all(0 <= p.real < frame.width and 0 <= p.imag < frame.height for p in face.points.tolist()):
        return QualityIssue.OUT_OF_FRAME
    contrast, sharpness = measure_quality(frame, face)
    if contrast < MIN_CONTRAST * margin:
        return QualityIssue.TOO_DARK
    if sharpness < MIN_SHARPNESS * margin:
        return QualityIssue.BLURRED
    return None if any(detector.get_part_visibility(frame, face)) else QualityIssue.OCCLUDED


def check_enrolment_quality(frame: Frame, face: Face, detector: FaceDetector) -> QualityIssue | None:
    """Why this face must not be enrolled, or None if it may."""
    if issue := check_probe_quality(frame, face, detector, ENROLMENT_MARGIN):
        return issue
    return QualityIssue.OCCLUDED if sum(detector.get_part_visibility(frame, face)) < MIN_ENROLMENT_PART_COUNT else None


def select_main_face(faces: list[Face]) -> Face | QualityIssue:
    """The one face that a picture is of, or why there is none."""
    if not faces:
        return QualityIssue.NO_FACE
    biggest = max(faces, key=lambda face: face.eye_distance)
    rivals = sum(
        face.eye_distance > max(MIN_RELATIVE_FACE_SIZE * biggest.eye_distance, MIN_PROBE_EYE_DISTANCE) for face in faces
    )
    return biggest if rivals <= 1 else QualityIssue.MULTIPLE_FACES
