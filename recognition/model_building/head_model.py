"""A plain three-dimensional head, with which flat photos are lit and turned."""

import cv2
import numpy as np

from recognition.vision.alignment import Points, SimilarityTransform
from recognition.vision.descriptors.gradients.frontalisation import compute_head_depth
from recognition.vision.numeric.arrays import Floats

SAMPLES = 100
SPAN = 5.0  # face units that the maps cover, each way
CORNER = -2.5 - 2j
_Y, _X = np.mgrid[0 : SPAN : SAMPLES * 1j, 0 : SPAN : SAMPLES * 1j] + [[[CORNER.imag]], [[CORNER.real]]]
_DEPTH = cv2.GaussianBlur(compute_head_depth(_X + 1j * _Y), (0, 0), 1.3).astype(np.float32)
_DOWN, _ACROSS = np.gradient(_DEPTH, SPAN / (SAMPLES - 1))
_NORMALS = np.dstack([-_ACROSS, -_DOWN, np.ones_like(_DEPTH)])
_NORMALS /= np.linalg.norm(_NORMALS, axis=2, keepdims=True)


def apply_lighting(picture: Floats, transform: SimilarityTransform, direction: Floats, ambient: float) -> Floats:
    """The picture with the shading of a lamp in `direction` (right, down, toward the camera)."""
    lit = np.maximum(_NORMALS @ (direction / np.linalg.norm(direction)).astype(np.float32), 0)
    shading = (ambient + (1 - ambient) * lit) ** 0.7 * 1.15  # the power is a camera's gamma
    return picture * _lay_over(shading, picture, transform)


def rotate_head(picture: Floats, points: Points, angle: complex) -> tuple[Floats, Points]:
    """The head turned by a small angle: radians to the right + i radians down."""
    transform = SimilarityTransform.fit(points)
    depth = _lay_over(_DEPTH - 1, picture, transform)
    slide = transform.axis * angle  # near parts move with the turn, and far parts against it
    rows, columns = np.indices(picture.shape, np.float32)
    sources = columns - slide.real * depth, rows - slide.imag * depth
    turned = cv2.remap(picture, *sources, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    moved = points
    for _ in range(3):  # the depth is read where a point lands, so find that place by iteration
        row = moved.imag.round().astype(int).clip(0, picture.shape[0] - 1)
        column = moved.real.round().astype(int).clip(0, picture.shape[1] - 1)
        moved = points + slide * depth[row, column]
    return np.asarray(turned), moved


def _lay_over(head_map: Floats, picture: Floats, transform: SimilarityTransform) -> Floats:
    step, corner = transform.axis * SPAN / (SAMPLES - 1), transform.origin + transform.axis * CORNER
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    size = picture.shape[::-1]
    return np.asarray(cv2.warpAffine(head_map, matrix, size, borderMode=cv2.BORDER_REPLICATE))
