"""The result for one face, and its JSON form."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any

from recognition.vision.detection.detector import MAX_FACE_COUNT
from recognition.vision.faces import Face
from recognition.vision.numeric.arrays import Floats
from recognition.vision.quality import QualityIssue

# The text of the JSON key `hint`: what the person in view can do about each issue.
HINTS: dict[QualityIssue | None, str] = {
    QualityIssue.NO_FACE: "No face in view",
    QualityIssue.MULTIPLE_FACES: "One person only",
    QualityIssue.TOO_SMALL: "Come closer",
    QualityIssue.TOO_DARK: "More light",
    QualityIssue.BLURRED: "Hold still: the picture is blurred",
    QualityIssue.OCCLUDED: "Uncover your face",
    QualityIssue.OUT_OF_FRAME: "Move to the middle",
}


@dataclass(frozen=True, eq=False)
class FaceResult:
    track_id: int
    face: Face
    person_id: int | None = None
    confidence: float = 0.0
    quality_issue: QualityIssue | None = None
    embedding: Floats | None = None

    def without_identity(self) -> FaceResult:
        return replace(self, person_id=None, confidence=0.0)

    def as_json(self, names: Mapping[int, str]) -> dict[str, Any]:
        name = None if self.person_id is None else names.get(self.person_id)
        return {
            "track": self.track_id,
            "box": list(self.face.box),
            "landmarks": self.face.landmarks.round(1).tolist(),
            "name": name,
            "certainty": 0.0 if name is None else round(min(self.confidence, 0.999), 3),
            "hint": HINTS.get(self.quality_issue),
        }


def get_face_limit_fields(faces: Sized) -> dict[str, int]:
    """The JSON key to put beside `faces` if the search stopped at its limit, so that there may be more."""
    return {"face_limit": MAX_FACE_COUNT} if len(faces) >= MAX_FACE_COUNT else {}


def deduplicate_identities(face_results: list[FaceResult]) -> list[FaceResult]:
    """Nobody is in two places: of several faces with one name, only the surest keeps it."""
    named = [each for each in face_results if each.person_id is not None]
    if len(named) < 2:
        return face_results
    surest = {each.person_id: each for each in sorted(named, key=lambda each: each.confidence)}
    return [
        each if each.person_id is None or surest[each.person_id] is each else each.without_identity()
        for each in face_results
    ]
