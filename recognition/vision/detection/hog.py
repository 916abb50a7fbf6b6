"""Oriented gradients summed over small cells: what face and feature location look at.

They ignore brightness and contrast, which is the lighting normalisation that location needs.
"""

import numpy as np

from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.kernels import kernel

CELL_SIZE = 4
ORIENTATION_COUNT = 8
MIRRORED_ORIENTATIONS = (ORIENTATION_COUNT // 2 - np.arange(ORIENTATION_COUNT)) % ORIENTATION_COUNT
# Added to grey before its square root, so that sensor noise in black areas is not an edge.
BLACK_LEVEL = np.float32(4)
# Added to a neighbourhood's energy, so that a flat wall is not stretched into texture.
NOISE_ENERGY = np.float32(1.3)
_ZERO, _DIAGONAL = np.float32(0), np.float32(0.5**0.5)


@kernel
def compute_hog_cells(grey: Pixels) -> Floats:
    """`compute_hog_planes` as (rows, columns, orientations)."""
    planes = compute_hog_planes(grey)
    flat, cells = planes.reshape(ORIENTATION_COUNT, -1), np.empty(planes.size, np.float32)
    for i in range(flat.shape[1]):
        for k in range(ORIENTATION_COUNT):
            cells[i * ORIENTATION_COUNT + k] = flat[k, i]
    return cells.reshape(*planes.shape[1:], ORIENTATION_COUNT)


@kernel
def compute_hog_planes(grey: Pixels) -> Floats:
    """(orientations, rows, columns) features of a contiguous picture. Its outermost pixels only give slopes,
    so a side of 4 n + 2 pixels makes n cells."""
    height, width = grey.shape
    rows, columns = (height - 2) // CELL_SIZE, (width - 2) // CELL_SIZE
    planes, pixels = np.empty((ORIENTATION_COUNT, rows, columns), np.float32), grey.ravel()
    roots, stacked = (
        np.empty((CELL_SIZE + 2) * width, np.float32),
        np.empty((ORIENTATION_COUNT, columns * CELL_SIZE), np.float32),
    )
    for row in range(rows):
        source = pixels[row * CELL_SIZE * width :]
        for i in range(len(roots)):
            roots[i] = np.sqrt(np.float32(source[i]) + BLACK_LEVEL)
        _stack_shares(roots.reshape(CELL_SIZE + 2, width), stacked)
        for k in range(ORIENTATION_COUNT):
            line, cells = stacked[k], planes[k, row]
            for i in range(columns):
                cells[i] = (
                    line[CELL_SIZE * i] + line[CELL_SIZE * i + 1] + line[CELL_SIZE * i + 2] + line[CELL_SIZE * i + 3]
                )
    _divide_by_local_energy(planes)
    return planes


@kernel
def _stack_shares(band: Floats, stacked: Floats) -> None:
    """Share each gradient between its two nearest orientations, and sum the shares down each column of `band`.
    Orientations at right angles use the same two slopes, so four are done at a time."""
    for k, (cosine, sine) in enumerate(((np.float32(1), _ZERO), (_DIAGONAL, _DIAGONAL))):
        for i in range(stacked.shape[1]):
            ahead = right = behind = left = _ZERO
            for y in range(CELL_SIZE):
                across, down = band[y + 1, i + 2] - band[y + 1, i], band[y + 2, i + 1] - band[y, i + 1]
                along, aside = across * cosine + down * sine, down * cosine - across * sine
                ahead += max(along - abs(aside), _ZERO)
                right += max(aside - abs(along), _ZERO)
                behind += max(-along - abs(aside), _ZERO)
                left += max(-aside - abs(along), _ZERO)
            stacked[k, i], stacked[k + 2, i], stacked[k + 4, i], stacked[k + 6, i] = ahead, right, behind, left


@kernel
def _divide_by_local_energy(planes: Floats) -> None:
    (_, rows, columns), flat = planes.shape, planes.reshape(ORIENTATION_COUNT, -1)
    energy = np.zeros(rows * columns, np.float32)
    for k in range(ORIENTATION_COUNT):
        for i in range(len(energy)):
            energy[i] += flat[k, i]
    gains, stacked = np.empty_like(energy), np.empty(columns + 2, np.float32)
    for row in range(rows):
        above, below = energy[max(row - 1, 0) * columns :], energy[min(row + 1, rows - 1) * columns :]
        level, line = energy[row * columns :], gains[row * columns :]
        for i in range(columns):
            stacked[i + 1] = above[i] + level[i] + below[i]
        stacked[0], stacked[-1] = stacked[1], stacked[-2]
        for i in range(columns):
            line[i] = np.float32(1) / ((stacked[i] + stacked[i + 1] + stacked[i + 2]) / np.float32(9) + NOISE_ENERGY)
    for k in range(ORIENTATION_COUNT):
        for i in range(len(gains)):
            flat[k, i] = np.sqrt(flat[k, i] * gains[i])
