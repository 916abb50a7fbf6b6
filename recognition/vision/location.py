"""Face detection over a whole image, in any of four orientations."""

import math
from collections.abc import Sequence

import numpy as np

from recognition.vision.detection.detector import MAX_FACE_COUNT, FaceDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame

MIN_EYE_DISTANCE = 16.0  # pixels apart; a smaller face cannot be told from clutter
FULL_FRAME_SEARCH_AREA = 800 * 600  # pixels in the largest level of a whole frame's pyramid
# Log-odds that one face must reach for a frame to count as rotated. Searching three more orientations then adds
# 1 false box to 1,001 training pictures of clutter, and not 3.
ROTATED_DETECTION_THRESHOLD = 6.0
# Proposals reach 40 degrees of roll. Alignment sometimes converges on one face of a sideways frame, at about 90.
MAX_UPRIGHT_ROLL_DEGREES = 65


def get_min_eye_distance(frame: Frame, detector: FaceDetector, search_area: int) -> float:
    """The smallest face to search for, if the detector may process `search_area` pixels of `frame`."""
    short_side = min(frame.width, frame.height)
    affordable = detector.window_eye_distance * math.sqrt(frame.width * frame.height / search_area)
    return max(MIN_EYE_DISTANCE, min(short_side / 20, 24), affordable)


def find_faces(frame: Frame, detector: FaceDetector) -> list[Face]:
    """Every face in a photo, biggest first. If none is upright, the photo is also searched in other orientations."""
    faces = detect_upright_faces(frame, detector)
    faces += detect_rotated_faces(frame, detector, faces)
    return sorted(faces, key=lambda face: -face.eye_distance)


def detect_upright_faces(frame: Frame, detector: FaceDetector, known: Sequence[Face] = ()) -> list[Face]:
    """The faces in the whole `frame` that are not `known`. Photos and video share this search."""
    whole = (0, 0, frame.width, frame.height)
    return detector.detect_faces(frame, whole, get_min_eye_distance(frame, detector, FULL_FRAME_SEARCH_AREA), known)


def detect_rotated_faces(frame: Frame, detector: FaceDetector, known: Sequence[Face]) -> list[Face]:
    """The faces that are not `known` in a sideways or inverted `frame`, in its own pixels.

    Returns none if a `known` face shows that the frame is upright.
    """
    if any(map(_is_upright, known)):
        return []
    for quarter_turns in (1, 3, 2):
        rotated = Frame.from_pixels(np.rot90(frame.grey, quarter_turns))
        detections = detect_upright_faces(rotated, detector)
        if any(_is_upright(face) and face.log_odds >= ROTATED_DETECTION_THRESHOLD for face in detections):
            rotation = 1j**quarter_turns
            offset = _get_centre(frame) - rotation * _get_centre(rotated)
            restored = (Face(rotation * face.points + offset, face.log_odds) for face in detections)
            faces = filter(None, (detector.confirm_face(frame, face) for face in restored))
            return [face for face in faces if not any(map(face.overlaps, known))][: MAX_FACE_COUNT - len(known)]
    return []


def _is_upright(face: Face) -> bool:
    return abs(face.roll_degrees) <= MAX_UPRIGHT_ROLL_DEGREES


def _get_centre(frame: Frame) -> complex:
    return complex(frame.width - 1, frame.height - 1) / 2
