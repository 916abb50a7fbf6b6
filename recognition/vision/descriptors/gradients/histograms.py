"""The `gradients` measurement: which way the face's edges run, and its ridges and creases, cell by cell.

Direction survives a change of light far better than brightness does.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from recognition.vision.descriptors.gradients.imputation import compute_uniform_mask
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.kernels import kernel

ORIENTATION_COUNT = 12
STRIDE, POOLING_SIGMA = 5, 2.4  # pixels
REACH = 3 * STRIDE  # a cell pools its own pixels and its neighbours'
# A cell is divided by its length plus this multiple of the mean length, so flat skin stays faint.
SOFTENING = 1.0
# Curvature tells a brow or a crease from a mere edge, and changes less with the light.
CURVATURES = 8  # four directions, bulging and hollow
CURVATURE_SIGMA, CURVATURE_WEIGHT = 1.2, 1.6
# Which channel each one becomes in a mirror.
_MIRRORED = np.r_[
    (ORIENTATION_COUNT // 2 - np.arange(ORIENTATION_COUNT)) % ORIENTATION_COUNT,
    ORIENTATION_COUNT + np.r_[0, 1, 3, 2, 4, 5, 7, 6],
]


class MirroredFeatures(NamedTuple):
    """The face's left half, and its right half in a mirror."""

    cells: Floats  # (2, channels, rows, columns)
    visibility: Floats  # (2, rows, columns): 0 where a cell is blank, 1 where all of it shows something


def compute_gradient_features(patch: Pixels) -> MirroredFeatures:
    height, width = patch.shape
    roots = np.sqrt(patch, dtype=np.float32)
    smooth = np.asarray(cv2.GaussianBlur(roots, (7, 7), CURVATURE_SIGMA), np.float32)
    bands = _bands(roots, smooth, compute_uniform_mask(patch), _pooling(height))
    return MirroredFeatures(*_fold(bands.reshape(-1, width).dot(_pooling(width).T).reshape(*bands.shape[:2], -1)))


@cache
def _pooling(size: int) -> Floats:
    """A Gaussian for each cell along one side. They lie symmetrically, so mirroring only permutes."""
    offsets = np.arange(size) - (np.arange(size // STRIDE)[:, None] * STRIDE + (STRIDE - 1) / 2)
    weights = np.exp(-(offsets**2) / (2 * POOLING_SIGMA**2)) * (np.abs(offsets) < REACH / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@kernel
def _bands(roots: Floats, smooth: Floats, blank: Pixels, pooling: Floats) -> Floats:
    """(channels + 1, rows of cells, width): each map pooled from top to bottom while it is still in the
    processor's cache. The last is of the share that is shown."""
    shown = np.float32(1) - blank.ravel().astype(np.float32)
    bands = np.empty((ORIENTATION_COUNT + CURVATURES + 1, len(pooling), roots.shape[1]), np.float32)
    _pool_orientations(roots, shown, pooling, bands[:ORIENTATION_COUNT])
    _pool_curvatures(smooth, shown, pooling, bands[ORIENTATION_COUNT:-1])
    _pool_down(shown, pooling, bands[-1])
    return bands


@kernel
def _pool_down(plane: Floats, pooling: Floats, bands: Floats) -> None:
    (rows, height), width = pooling.shape, bands.shape[1]
    for row in range(rows):
        top, band = min(max((row - 1) * STRIDE, 0), height - REACH), bands[row]
        band[:] = 0
        for line in range(top, top + REACH, STRIDE):
            a, b, c, d, e = pooling[row, line : line + STRIDE]
            first = plane[line * width :]
            second, third, fourth, fifth = first[width:], first[2 * width :], first[3 * width :], first[4 * width :]
            for x in range(width):
                band[x] += a * first[x] + b * second[x] + c * third[x] + d * fourth[x] + e * fifth[x]


@kernel
def _pool_orientations(patch: Floats, shown: Floats, pooling: Floats, bands: Floats) -> None:
    """For each orientation: the eighth power of the cosine to it, times the root of the slope."""
    width, roots = patch.shape[1], patch.ravel()
    across, down, strength = np.zeros_like(roots), np.zeros_like(roots), np.empty_like(roots)
    left, right, below = roots[width - 1 :], roots[width + 1 :], roots[2 * width :]
    inner_across, inner_down = across[width:], down[width:]
    for i in range(len(below)):
        inner_across[i] = right[i] - left[i]
        inner_down[i] = below[i] - roots[i]
    across[::width] = 0
    across[width - 1 :: width] = 0
    for i in range(len(strength)):
        slope = np.sqrt(across[i] * across[i] + down[i] * down[i]) + np.float32(1e-6)
        across[i] /= slope
        down[i] /= slope
        strength[i] = np.sqrt(slope) * shown[i]
    ahead, behind = np.empty_like(roots), np.empty_like(roots)
    for k in range(ORIENTATION_COUNT // 2):
        angle = 2 * np.pi * k / ORIENTATION_COUNT
        cosine, sine = np.float32(np.cos(angle)), np.float32(np.sin(angle))
        for i in range(len(roots)):
            along = across[i] * cosine + down[i] * sine
            # The floor keeps the power clear of subnormal numbers, which are very slow.
            closeness = max(along * along, np.float32(1e-4))
            closeness *= closeness
            share = closeness * closeness * strength[i]
            ahead[i] = share if along > 0 else np.float32(0)
            behind[i] = share - ahead[i]
        _pool_down(ahead, pooling, bands[k])
        _pool_down(behind, pooling, bands[k + ORIENTATION_COUNT // 2])


@kernel
def _pool_curvatures(patch: Floats, shown: Floats, pooling: Floats, bands: Floats) -> None:
    """The root of the second derivative across, down and along both diagonals: first where it is
    positive, then where it is negative."""
    width, flat = patch.shape[1], patch.ravel()
    planes, first = np.zeros((2, len(flat)), np.float32), width + 1
    hollow, bulging, counted = planes[0, first:], planes[1, first:], shown[first:]
    for k, step in enumerate((1, width, width + 1, width - 1)):
        before, middle, after = flat[first - step :], flat[first:], flat[first + step :]
        reach = np.float32(1 if k < 2 else 0.5)  # a diagonal step is longer
        for i in range(len(flat) - 2 * first):
            curvature = (before[i] + after[i] - middle[i] - middle[i]) * reach
            root = np.sqrt(abs(curvature)) * counted[i]
            hollow[i] = root if curvature > 0 else np.float32(0)
            bulging[i] = root - hollow[i]
        planes[:, ::width] = 0
        planes[:, width - 1 :: width] = 0
        _pool_down(planes[0], pooling, bands[k])
        _pool_down(planes[1], pooling, bands[k + 4])


@kernel
def _fold(sums: Floats) -> tuple[Floats, Floats]:
    """The fields of `Halves`, from (channels + 1, rows, columns) pooled maps, which are overwritten."""
    channels, (rows, columns), share = len(_MIRRORED), sums.shape[1:], sums[-1]
    _normalise(sums[:ORIENTATION_COUNT], share.ravel(), np.float32(1))
    _normalise(sums[ORIENTATION_COUNT:-1], share.ravel(), np.float32(CURVATURE_WEIGHT))
    cells = np.empty((2, channels, rows, columns // 2), np.float32)
    seen = np.empty((2, rows, columns // 2), np.float32)
    for y in range(rows):
        for x in range(columns // 2):
            for side, column in enumerate((x, columns - 1 - x)):
                seen[side, y, x] = min(max(2 * share[y, column] - 0.6, 0), 1)
            for k in range(channels):
                cells[0, k, y, x], cells[1, k, y, x] = sums[k, y, x], sums[_MIRRORED[k], y, columns - 1 - x]
    return cells, seen


@kernel
def _normalise(sums: Floats, share: Floats, weight: np.float32) -> None:
    """Make cells that do not depend on contrast, from sums over the `share` of each that is shown."""
    planes, squares = sums.reshape(len(sums), -1), np.zeros_like(share)
    for k in range(len(planes)):
        for i in range(len(share)):
            planes[k, i] /= share[i] + np.float32(1e-3)
            squares[i] += planes[k, i] * planes[k, i]
    lengths = np.sqrt(squares)
    softening = np.float32(SOFTENING * (lengths * share).sum() / (share.sum() + 1e-6) + 1e-6)
    for k in range(len(planes)):
        for i in range(len(share)):
            planes[k, i] = weight * np.sqrt(planes[k, i] / (lengths[i] + softening))
