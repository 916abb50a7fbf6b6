"""Whether each eye and the mouth is visible."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recognition.vision.detection.face_classifier import FaceClassifier
from recognition.vision.detection.hog import ORIENTATION_COUNT
from recognition.vision.detection.landmarks import PATCH_SIDE_CELLS
from recognition.vision.numeric.arrays import Floats

# The cells (rows, columns) around each feature that has an eigenspace of its own.
PART_CELLS = np.s_[2:6, 1:5], np.s_[2:6, 7:11], np.s_[8:11, 3:9]


class OcclusionClassifier(NamedTuple):
    """The face test, for one feature at a time: is it near its own eigenspace, or that of covers?"""

    left_eye: FaceClassifier
    right_eye: FaceClassifier
    mouth: FaceClassifier

    def get_part_visibility(self, patch: Floats) -> Iterator[bool]:
        return (test.compute_log_odds(part) >= 0 for test, part in zip(self, split_part_features(patch), strict=True))


def split_part_features(patches: Floats) -> list[Floats]:
    """The cells of each eye and of the mouth, from one patch or many."""
    cells = patches.reshape(*patches.shape[:-1], PATCH_SIDE_CELLS, PATCH_SIDE_CELLS, ORIENTATION_COUNT)
    return [cells[..., rows, columns, :].reshape(*patches.shape[:-1], -1) for rows, columns in PART_CELLS]
