"""Feature location with eigenfeatures: the eyes, nose tip and mouth corners.

Each step cuts the patch at the present estimate, and reads the landmarks from the patch's weights
in an eigenspace. The projection is linear, so it is stored multiplied into the step's first matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.vision.alignment import AlignmentSpec, Points, SimilarityTransform
from recognition.vision.detection.hog import CELL_SIZE, compute_hog_cells
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.kernels import kernel
from recognition.vision.numeric.perceptron import LinearLayer, MultilayerPerceptron

PATCH_SIDE_CELLS = 12  # cells
PATCH_ALIGNMENT = AlignmentSpec(
    PATCH_SIDE_CELLS * CELL_SIZE + 2, PATCH_SIDE_CELLS * CELL_SIZE + 2, eye_distance=20, eye_row=16.5
)


class LandmarkEstimate(NamedTuple):
    transform: SimilarityTransform
    patch: Floats  # cut at that pose
    shape: Floats  # (10,): the landmarks in the patch, in face units

    @property
    def points(self) -> Points:
        return transform_shape(self.shape, *self.transform)

    def compute_patch_change(self, patch: Floats) -> float:
        """The distance between the two patches, relative to their length."""
        return _relative_distance(self.patch, patch)


@dataclass(frozen=True, eq=False)
class LandmarkRegressor:
    first_stage: LinearLayer
    second_stage: LinearLayer
    fine_stage: MultilayerPerceptron
    jacobian: Floats  # (10, patch size): how a small change of the patch moves the landmarks

    def estimate_coarse_landmarks(self, frame: Frame, transform: SimilarityTransform) -> LandmarkEstimate:
        """The first steps, from as far off as a candidate may be."""
        return _run((self.first_stage, self.second_stage, self.fine_stage), frame, transform)

    def refine_landmarks(self, frame: Frame, transform: SimilarityTransform) -> LandmarkEstimate:
        """The last steps, for a pose that is already close."""
        return _run((self.fine_stage, self.fine_stage), frame, transform)

    def update_landmarks_linearly(
        self, estimate: LandmarkEstimate, transform: SimilarityTransform, patch: Floats
    ) -> Points:
        """One linear step, for a patch that is much like that of an earlier reading."""
        return _drift(estimate.shape, estimate.patch, patch, self.jacobian, *transform)

    def run_fine_stage(self, frame: Frame, transform: SimilarityTransform) -> LandmarkEstimate:
        return _run((self.fine_stage,), frame, transform)


def _run(
    steps: Sequence[LinearLayer | MultilayerPerceptron], frame: Frame, transform: SimilarityTransform
) -> LandmarkEstimate:
    for step in steps[:-1]:
        transform = SimilarityTransform.fit(transform_shape(step(compute_patch_features(frame, transform)), *transform))
    patch = compute_patch_features(frame, transform)
    return LandmarkEstimate(transform, patch, steps[-1](patch))


@kernel
def transform_shape(shape: Floats, axis: complex, origin: complex) -> Points:
    """The picture's points for a shape that was read at this pose."""
    points = np.empty(len(shape) // 2, np.complex128)
    for i in range(len(points)):
        points[i] = complex(shape[2 * i], shape[2 * i + 1]) * axis + origin
    return points


@kernel
def _drift(shape: Floats, before: Floats, after: Floats, drift: Floats, axis: complex, origin: complex) -> Points:
    moved = shape.copy()
    for k in range(len(moved)):
        shift = np.float32(0)
        for i in range(len(after)):
            shift += drift[k, i] * (after[i] - before[i])
        moved[k] += shift
    return transform_shape(moved, axis, origin)


@kernel
def _relative_distance(one: Floats, other: Floats) -> float:
    apart = length = np.float32(1e-12)
    for i in range(len(one)):
        apart += (other[i] - one[i]) ** 2
        length += other[i] ** 2
    return float(np.sqrt(apart / length))


def compute_patch_features(frame: Frame, transform: SimilarityTransform) -> Floats:
    """The cell features of the face at `pose`, as one vector."""
    return compute_hog_cells(PATCH_ALIGNMENT.align_face(frame, transform)).ravel()
