"""Linear face templates, slid over every window of one pyramid level."""

from typing import NamedTuple

import numpy as np

from recognition.vision.detection.hog import MIRRORED_ORIENTATIONS, ORIENTATION_COUNT
from recognition.vision.numeric.arrays import Floats, Integers
from recognition.vision.numeric.kernels import kernel

WINDOW_SIDE_CELLS = 8  # cells along each side of a template
WINDOW_SIZE = WINDOW_SIDE_CELLS * WINDOW_SIDE_CELLS * ORIENTATION_COUNT
ROLL_ANGLES_DEGREES = (-40, -20, 0, 20, 40)  # degrees; each template copes with 10 more either way
UPRIGHT = ROLL_ANGLES_DEGREES.index(0)
SCORE_FLOOR = -3.0  # log-odds under which a window is not worth a second opinion


class WindowFilters(NamedTuple):
    weights: Floats  # (tilts, SIDE, SIDE, orientations). Those of opposite tilts are mirror images.
    biases: Floats  # (tilts,)


@kernel
def score_windows(planes: Floats, weights: Floats, biases: Floats) -> Floats:
    """(tilts, rows, columns) log-odds for every window of (orientations, rows, columns) cells.

    A template's score is that of its symmetric part plus that of the rest, and its mirror image's is their
    difference. Each part needs only half a window, once that is folded, which saves two fifths of the products.
    """
    _, rows, columns = planes.shape
    # With each orientation as one long row, a window's sum is a filter that vectorises.
    lines, length = planes.reshape(ORIENTATION_COUNT, -1), (rows - WINDOW_SIDE_CELLS + 1) * columns
    evens, odds = np.zeros((UPRIGHT + 1, length), np.float32), np.zeros((UPRIGHT + 1, length), np.float32)
    for row in range(WINDOW_SIDE_CELLS):
        for k, mirrored in enumerate(MIRRORED_ORIENTATIONS):
            left, right = lines[k, row * columns :], lines[mirrored, row * columns :]
            _add_folded(evens, left, right, weights[UPRIGHT:, row], k, np.float32(1))
            _add_folded(odds, left, right, weights[UPRIGHT:, row], k, np.float32(-1))
    scores = np.empty((len(ROLL_ANGLES_DEGREES), length), np.float32)
    for step in range(UPRIGHT + 1):
        for tilt, sign in ((UPRIGHT - step, np.float32(-0.5)), (UPRIGHT + step, np.float32(0.5))):
            for i in range(length):
                scores[tilt, i] = biases[tilt] + np.float32(0.5) * evens[step, i] + sign * odds[step, i]
    return scores.reshape(len(ROLL_ANGLES_DEGREES), -1, columns)[
        :, :, : columns - WINDOW_SIDE_CELLS + 1
    ]  # the others wrapped around the edge


@kernel
def _add_folded(totals: Floats, left: Floats, right: Floats, weights: Floats, k: int, sign: np.float32) -> None:
    """Add one row and orientation of three templates, with the right half folded onto the left."""
    a0, a1, a2, a3 = _folded(weights[0], k, sign)
    b0, b1, b2, b3 = _folded(weights[1], k, sign)
    c0, c1, c2, c3 = _folded(weights[2], k, sign)
    first, second, third = totals[0], totals[1], totals[2]
    for i in range(len(first) - WINDOW_SIDE_CELLS + 1):
        x0, x1 = left[i] + sign * right[i + 7], left[i + 1] + sign * right[i + 6]
        x2, x3 = left[i + 2] + sign * right[i + 5], left[i + 3] + sign * right[i + 4]
        first[i] += a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
        second[i] += b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3
        third[i] += c0 * x0 + c1 * x1 + c2 * x2 + c3 * x3


@kernel
def _folded(line: Floats, k: int, sign: np.float32) -> tuple[float, float, float, float]:
    left, right = line[:, k], line[::-1, MIRRORED_ORIENTATIONS[k]]
    return left[0] + sign * right[0], left[1] + sign * right[1], left[2] + sign * right[2], left[3] + sign * right[3]


@kernel
def find_local_maxima(planes: Floats, weights: Floats, biases: Floats) -> tuple[Integers, Floats]:
    """The tilt, row and column, and the cells, of each window over the floor that no neighbour beats."""
    scores, found = score_windows(planes, weights, biases), []
    tilts, rows, columns = scores.shape
    for tilt in range(tilts):
        for row in range(rows):
            for column in range(columns):
                if scores[tilt, row, column] > SCORE_FLOOR and _is_peak(scores, tilt, row, column):
                    found.append((tilt, row, column))
    places = np.empty((len(found), 3), np.int64)
    windows = np.empty((len(found), WINDOW_SIDE_CELLS, WINDOW_SIDE_CELLS, ORIENTATION_COUNT), np.float32)
    for index, (tilt, row, column) in enumerate(found):
        places[index] = tilt, row, column
        window = planes[:, row:, column:]
        for y in range(WINDOW_SIDE_CELLS):
            for x in range(WINDOW_SIDE_CELLS):
                for k in range(ORIENTATION_COUNT):
                    windows[index, y, x, k] = window[k, y, x]
    return places, windows.reshape(len(found), WINDOW_SIZE)


@kernel
def _is_peak(scores: Floats, tilt: int, row: int, column: int) -> bool:
    tilts, rows, columns = scores.shape
    for other in range(tilts):
        for y in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(max(column - 1, 0), min(column + 2, columns)):
                if scores[other, y, x] > scores[tilt, row, column]:
                    return False
    return True
