"""The whole path for one image."""

import numpy as np

from recognition.vision.alignment import MEAN_SHAPE, SimilarityTransform
from recognition.vision.crops import Crop, cut_crop
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from recognition.vision.matching import CANDIDATE_COUNT, Matcher
from recognition.vision.matching.policy import DEFAULT_TARGET_FPIR
from recognition.vision.motion import TemporalFilter
from recognition.vision.numeric.arrays import Floats
from recognition.vision.quality import QualityIssue, check_enrolment_quality, check_probe_quality, select_main_face
from recognition.vision.results import FaceResult, deduplicate_identities


def identify_photo(frame: Frame, detector: FaceDetector, matcher: Matcher) -> list[FaceResult]:
    """Every face in a photo, largest first: identified, unknown, or with a quality issue."""
    results = []
    for track_id, face in enumerate(find_faces(frame, detector), start=1):
        if issue := check_probe_quality(frame, face, detector):
            results.append(FaceResult(track_id, face, quality_issue=issue))
        else:
            embedding = matcher.descriptor.describe(frame, face)
            results.append(FaceResult(track_id, face, *matcher.identify_embedding(embedding), embedding=embedding))
    return deduplicate_identities(results)


def crop_main_face(frame: Frame, detector: FaceDetector, min_detection_score: float = 0) -> Crop | QualityIssue:
    """The crop to enrol from a photo of one person, or why there is none."""
    faces = [face for face in find_faces(frame, detector) if face.detection_score >= min_detection_score]
    face = select_main_face(faces)
    if isinstance(face, QualityIssue):
        return face
    return check_enrolment_quality(frame, face, detector) or cut_crop(frame, face)


def describe_crop(crop: Crop, detector: FaceDetector, descriptor: Descriptor) -> Floats:
    """A stored crop's embedding. Its landmarks are estimated again, since `detector` may be newer than the crop."""
    frame = Frame.from_jpeg(crop.jpeg)
    face = detector.refine_landmarks(frame, Face.from_landmarks(crop.landmarks))
    return descriptor.describe(frame, face).astype(np.float16)


def warm_up_kernels(detector: FaceDetector, descriptor: Descriptor) -> None:
    """Loads every kernel now, so that the first real frame does not wait for them."""
    frame = Frame.from_pixels(np.zeros((96, 96), np.uint8))
    face = Face(SimilarityTransform(26 + 0j, 48 + 40j).to_image(MEAN_SHAPE))
    TemporalFilter().add_frame(frame).find_regions()
    detector.warm_up_kernels(frame, face)
    embedding = descriptor.describe(frame, face)
    gallery = dict.fromkeys(range(CANDIDATE_COUNT + 1), embedding[None])
    Matcher.build(descriptor, descriptor.space, gallery, DEFAULT_TARGET_FPIR).identify_embedding(embedding)
