"""The shipped detector: window proposals, aligned by landmark regression, then tested against face space."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from recognition.vision.alignment import SimilarityTransform
from recognition.vision.detection.detector import MAX_FACE_COUNT, FaceDetector
from recognition.vision.detection.face_classifier import FaceClassifier
from recognition.vision.detection.landmarks import (
    PATCH_ALIGNMENT,
    LandmarkEstimate,
    LandmarkRegressor,
    compute_patch_features,
)
from recognition.vision.detection.occlusion import OcclusionClassifier
from recognition.vision.detection.proposals import WINDOW_EYE_DISTANCE, build_pyramid, generate_proposals
from recognition.vision.detection.window_filters import WindowFilters
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box
from recognition.vision.numeric.perceptron import MultilayerPerceptron

# A search stops after this many consecutive proposals that are not faces, or the second number if it is not exhaustive.
MAX_CONSECUTIVE_REJECTIONS, MAX_QUICK_CONSECUTIVE_REJECTIONS = 6, 3

# Log-odds that a new face must reach. It aims at 1 false box in 150 images of background.
DETECTION_THRESHOLD = 2.5
TRACKING_THRESHOLD = -1.5  # a face that is expected needs less evidence
# Offsets from the threshold. A proposal that is under the first after coarse alignment is rejected, and one that ends
# above the second is aligned once more.
EARLY_REJECTION_MARGIN, RETRY_MARGIN = -6.0, -5.0

MAX_PREDICTION_ERROR = 0.08  # eye distances. From this close, one fine step is within 4% as exact as two.
MAX_LINEAR_PATCH_CHANGE = 0.26  # about half the least change between two people's faces
# A larger change of the patch is no mere change of expression. Talking stays under it even at
# 8 frames a second, and the most alike of 152 people differed by 0.48.
MAX_SAME_FACE_PATCH_CHANGE = 0.36


@dataclass(frozen=True, eq=False)
class CascadeFace(Face):
    """A face with the patch that the classifier accepted, which tracking and the occlusion test reuse."""

    estimate: LandmarkEstimate = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class CascadeDetector(FaceDetector):
    input_eye_distance = PATCH_ALIGNMENT.eye_distance
    window_eye_distance = WINDOW_EYE_DISTANCE

    window_filters: WindowFilters
    ranker: MultilayerPerceptron
    landmark_regressor: LandmarkRegressor
    face_classifier: FaceClassifier
    occlusion_classifier: OcclusionClassifier

    def detect_faces(
        self,
        frame: Frame,
        region: Box,
        min_eye_distance: float,
        known: Sequence[Face] = (),
        *,
        is_exhaustive: bool = True,
    ) -> list[Face]:
        max_rejection_count = MAX_CONSECUTIVE_REJECTIONS if is_exhaustive else MAX_QUICK_CONSECUTIVE_REJECTIONS
        faces, unproposed, rejection_count = list(known), set(known), 0
        levels = build_pyramid(frame, region, min_eye_distance)
        for proposal in generate_proposals(levels, self.window_filters, self.ranker):
            if len(faces) >= MAX_FACE_COUNT:
                break
            if container := next((face for face in faces if face.contains(proposal.transform)), None):
                # A known face counts as a hit once, so the search goes as far as it would without `known`.
                if container in unproposed:
                    unproposed.remove(container)
                    rejection_count = 0
                continue
            face = self.refine_proposal(frame, proposal.transform, DETECTION_THRESHOLD)
            if face and not any(face.overlaps(other) for other in faces):
                faces.append(face)
                rejection_count = 0
            elif (rejection_count := rejection_count + 1) == max_rejection_count:
                break
        return faces[len(known) :]

    def get_part_visibility(self, frame: Frame, face: Face) -> Iterable[bool]:
        estimate = _get_estimate(face) or self.landmark_regressor.refine_landmarks(frame, face.transform)
        return self.occlusion_classifier.get_part_visibility(estimate.patch)

    def track_face(self, frame: Frame, previous: Face, predicted: SimilarityTransform) -> Face | None:
        regressor = self.landmark_regressor
        patch, accepted = compute_patch_features(frame, predicted), _get_estimate(previous)
        change = accepted.compute_patch_change(patch) if accepted else math.inf
        if accepted and change <= MAX_LINEAR_PATCH_CHANGE:  # one linear step suffices, without a new classification
            points = regressor.update_landmarks_linearly(accepted, predicted, patch)
            return CascadeFace(points, previous.log_odds, estimate=accepted)
        estimate = LandmarkEstimate(predicted, patch, regressor.fine_stage(patch))
        fitted = SimilarityTransform.fit(estimate.points)
        error = (abs(fitted.origin - predicted.origin) + abs(fitted.axis - predicted.axis)) / abs(predicted.axis)
        if error > MAX_PREDICTION_ERROR or change > MAX_SAME_FACE_PATCH_CHANGE:  # usually only an off-centre patch
            estimate = regressor.run_fine_stage(frame, fitted)
        face = self._classify_estimate(estimate, TRACKING_THRESHOLD)
        if face and not self.has_appearance_changed(face, previous):
            return face
        # After a jump, the last stages alone can converge on a face that is only half aligned.
        return self.refine_proposal(frame, (face or previous).transform, TRACKING_THRESHOLD) or face

    def has_appearance_changed(self, face: Face, previous: Face) -> bool:
        estimate, earlier = _get_estimate(face), _get_estimate(previous)
        if estimate is None or earlier is None:
            return True
        return estimate is not earlier and earlier.compute_patch_change(estimate.patch) > MAX_SAME_FACE_PATCH_CHANGE

    def confirm_face(self, frame: Frame, face: Face) -> Face | None:
        return self.refine_proposal(frame, face.transform, DETECTION_THRESHOLD)

    def refine_landmarks(self, frame: Frame, face: Face) -> Face:
        return Face(self.landmark_regressor.refine_landmarks(frame, face.transform).points, face.log_odds)

    def warm_up_kernels(self, frame: Frame, face: Face) -> None:
        super().warm_up_kernels(frame, face)
        estimate = self.landmark_regressor.run_fine_stage(frame, face.transform)
        self._classify_estimate(estimate, -math.inf)
        estimate.compute_patch_change(estimate.patch)
        self.landmark_regressor.update_landmarks_linearly(estimate, estimate.transform, estimate.patch)

    def refine_proposal(self, frame: Frame, transform: SimilarityTransform, min_log_odds: float) -> Face | None:
        """The face near a rough `transform`, or None if its log-odds are under `min_log_odds`."""
        face = self._run_cascade(frame, transform, min_log_odds + RETRY_MARGIN)
        if face and face.log_odds < min_log_odds:  # a poor start may have left it half aligned
            return self._run_cascade(frame, face.transform, min_log_odds)
        return face

    def _run_cascade(self, frame: Frame, transform: SimilarityTransform, min_log_odds: float) -> Face | None:
        coarse = self.landmark_regressor.estimate_coarse_landmarks(frame, transform)
        if self.face_classifier.compute_log_odds(coarse.patch) < EARLY_REJECTION_MARGIN + min_log_odds:
            return None
        estimate = self.landmark_regressor.refine_landmarks(frame, SimilarityTransform.fit(coarse.points))
        return self._classify_estimate(estimate, min_log_odds)

    def _classify_estimate(self, estimate: LandmarkEstimate, min_log_odds: float) -> Face | None:
        log_odds = self.face_classifier.compute_log_odds(estimate.patch)
        return CascadeFace(estimate.points, log_odds, estimate=estimate) if log_odds >= min_log_odds else None


def _get_estimate(face: Face) -> LandmarkEstimate | None:
    return face.estimate if isinstance(face, CascadeFace) else None
