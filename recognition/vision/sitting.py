"""Choose a few sharp, varied photos of one person from a stream of frames."""

import math
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from recognition.vision.crops import Crop, cut_crop
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.model import PretrainedModel
from recognition.vision.numeric.arrays import Floats, l2_normalise
from recognition.vision.quality import (
    QualityIssue,
    check_enrolment_quality,
    measure_quality,
    select_main_face,
)
from recognition.vision.tracking.tracker import LIVE_SCHEDULE, DetectionSchedule, FaceTracker
from recognition.vision.verification import find_linked_frames, is_another_person

SAMPLE_INTERVAL_SECONDS = 0.2  # seconds; closer frames add nothing
MAX_SAMPLE_COUNT = 60  # shots held in memory; then the more alike of them make way
MIN_RELATIVE_SHARPNESS = 0.8  # of the sitting's median
FIRST_PERSON_SAMPLE_COUNT = 3  # most of these show the person whom `first_person_only` follows
MAX_CONSECUTIVE_MISMATCHES = 2  # a hand or a fast turn can spoil this many samples of the same person


class SelectionResult(NamedTuple):
    face: Face | None
    quality_issue: QualityIssue | None
    is_kept: bool = False


@dataclass(frozen=True, eq=False)
class Sample:
    crop: Crop
    embedding: Floats
    sharpness: float


class Sitting:
    """Selects samples of the person who is seen most or, with `first_person_only`, of the one who is seen first."""

    def __init__(
        self,
        model: PretrainedModel,
        *,
        first_person_only: bool = False,
        schedule: DetectionSchedule = LIVE_SCHEDULE,
    ) -> None:
        self.sample_count = 0  # frames kept so far
        self._descriptor = model.gradients
        self._detector = model.locator
        self._tracker = FaceTracker(model.locator, schedule)
        self._shots: list[Sample] = []
        self._sampled_at = -math.inf
        self._first_person_only = first_person_only
        self._mismatch_count = 0

    @property
    def has_person_changed(self) -> bool:
        """Whether the latest samples show someone other than the first person. Needs `first_person_only`."""
        return self._mismatch_count > MAX_CONSECUTIVE_MISMATCHES

    def offer(self, frame: Frame, timestamp: float) -> SelectionResult:
        face = select_main_face([track.face for track in self._tracker.update_tracks(frame, timestamp)])
        if isinstance(face, QualityIssue):
            return SelectionResult(None, face)
        hint = check_enrolment_quality(frame, face, self._detector)
        if hint or timestamp - self._sampled_at < SAMPLE_INTERVAL_SECONDS - 0.01:
            return SelectionResult(face, hint)
        self._sampled_at = timestamp
        embedding = self._descriptor.describe(frame, face)
        if self._first_person_only and self._shots and self._is_mismatch(embedding):
            self._mismatch_count += 1
            return SelectionResult(face, None)
        self._mismatch_count = 0
        self._shots.append(Sample(cut_crop(frame, face), embedding, measure_quality(frame, face)[1]))
        self.sample_count += 1
        if len(self._shots) > MAX_SAMPLE_COUNT:
            del self._shots[int(self._likeness(self._shots).argmax()) // len(self._shots)]
        return SelectionResult(face, None, is_kept=True)

    def crops(self, limit: int) -> list[Crop]:
        """At most `limit` crops, all of one person."""
        if not self._shots:
            return []
        samples = self._of_one_person()
        least = MIN_RELATIVE_SHARPNESS * np.median([sample.sharpness for sample in samples])
        samples = [sample for sample in samples if sample.sharpness >= least]
        embeddings = np.array([sample.embedding for sample in samples])
        # Start from the most typical shot, then keep adding the one least like those chosen.
        chosen = [int((embeddings @ l2_normalise(embeddings.mean(axis=0))).argmax())]
        while len(chosen) < min(limit, len(samples)):
            closeness = (embeddings @ embeddings[chosen].T).max(axis=1)
            closeness[chosen] = np.inf
            chosen.append(int(closeness.argmin()))
        return [samples[index].crop for index in sorted(chosen)]

    def _is_mismatch(self, embedding: Floats) -> bool:
        return is_another_person(
            self._descriptor, embedding, np.array([sample.embedding for sample in self._of_one_person()])
        )

    def _of_one_person(self) -> list[Sample]:
        seed_count = FIRST_PERSON_SAMPLE_COUNT if self._first_person_only else len(self._shots)
        embeddings = np.array([sample.embedding for sample in self._shots])
        return list(compress(self._shots, find_linked_frames(self._descriptor, embeddings, seed_count)))

    @staticmethod
    def _likeness(samples: list[Sample]) -> Floats:
        embeddings = np.array([sample.embedding for sample in samples])
        return np.asarray(embeddings @ embeddings.T - np.eye(len(samples)))
