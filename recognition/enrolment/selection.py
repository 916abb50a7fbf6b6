"""Pick the one face that a photo is of, or say why there is none."""

from pathlib import Path

from recognition.enrolment.photos import read_photo
from recognition.media.errors import InvalidMediaError
from recognition.media.files import is_media, list_files
from recognition.vision.crops import Crop
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import Frame
from recognition.vision.pipeline import crop_main_face
from recognition.vision.quality import QualityIssue

MAX_CROPS_PER_DIRECTORY = 20
# Hints tell someone at a camera what to do. Of a file, one can only say what is wrong.
REJECTION_MESSAGES = {
    QualityIssue.NO_FACE: "No face was found.",
    QualityIssue.MULTIPLE_FACES: "It shows more than one face.",
    QualityIssue.TOO_SMALL: "The face is too small.",
    QualityIssue.TOO_DARK: "The face is too dark.",
    QualityIssue.BLURRED: "The face is blurred.",
    QualityIssue.OCCLUDED: "The face is partly covered.",
    QualityIssue.OUT_OF_FRAME: "The face is cut off by the edge.",
}


class NoUsableFaceError(InvalidMediaError):
    pass


class MultipleFacesError(InvalidMediaError):
    pass


def crop_single_face(frame: Frame, detector: FaceDetector, min_detection_score: float = 0) -> Crop:
    result = crop_main_face(frame, detector, min_detection_score)
    if isinstance(result, QualityIssue):
        error_type = MultipleFacesError if result is QualityIssue.MULTIPLE_FACES else NoUsableFaceError
        raise error_type(REJECTION_MESSAGES[result])
    return result


def crop_directory_faces(directory: Path, detector: FaceDetector) -> list[Crop]:
    """The usable faces among the first of one person's photos, to calibrate with."""
    crops = []
    for path in list(filter(is_media, list_files(directory)))[:MAX_CROPS_PER_DIRECTORY]:
        try:
            with path.open("rb") as stream:
                crops.append(crop_single_face(read_photo(stream), detector))
        except InvalidMediaError, OSError:
            continue  # calibration says so if too few photos are left
    return crops
