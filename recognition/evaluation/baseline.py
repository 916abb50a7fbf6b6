"""Eigenfaces as the textbook has them, to compare with: whole photos, no alignment, Euclidean distance."""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.eigenspace import fit_eigenspace

SIZE = (56, 68)
VARIANCE_RATIO = 0.95


def flatten_frame(frame: Frame) -> Floats:
    return np.asarray(cv2.resize(frame.grey, SIZE, interpolation=cv2.INTER_AREA), np.float32).ravel()


def compute_baseline_rank1(
    enrolled: Sequence[Sequence[Floats]], probes: Sequence[Sequence[Floats]], count: int | None = None
) -> float:
    """Both are lists, by person, of flattened photos. Without `count`, the variance ratio sets it."""
    (gallery, owners), (asked, truth) = _stack(enrolled), _stack(probes)
    space = fit_eigenspace(gallery, count or len(gallery), 1.0 if count else VARIANCE_RATIO)
    known, unknown = space.project(gallery), space.project(asked)
    distances = np.square(known).sum(axis=1) - 2 * unknown @ known.T
    return float(np.mean(owners[distances.argmin(axis=1)] == truth))


def _stack(people: Sequence[Sequence[Floats]]) -> tuple[Floats, np.ndarray]:
    owners = np.repeat(np.arange(len(people)), [len(photos) for photos in people])
    return np.array([photo for photos in people for photo in photos]), owners
