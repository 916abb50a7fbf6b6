"""The first half of face location: where, at any scale and tilt, a face might be.

The paper searched one scale only. Here every level of a pyramid is scored with linear templates,
and the best few windows go on to feature location and the face-space test.
"""

import cmath
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from recognition.vision.alignment import HALF_PIXEL, MAX_SAMPLING_STEP, SimilarityTransform
from recognition.vision.detection.hog import CELL_SIZE, compute_hog_planes
from recognition.vision.detection.window_filters import (
    ROLL_ANGLES_DEGREES,
    WINDOW_SIDE_CELLS,
    WindowFilters,
    find_local_maxima,
)
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box, Floats, Pixels
from recognition.vision.numeric.perceptron import MultilayerPerceptron

WINDOW_EYE_DISTANCE = 12  # pixels, in a template
WINDOW_CENTRE = 0.45j  # the point of the face, in face units, in the middle of a template
LEVEL_STEP = 2 ** (1 / 3)
PADDING = 9  # lets a window overhang the picture, for a face that fills it or is leaving it
RANK_FLOOR = -4.0  # log-odds under which a window is not worth aligning


class PyramidLevel(NamedTuple):
    planes: Floats  # (orientations, rows, columns) cells
    corner: complex  # the top left corner of the first cell, in the picture
    scale: complex  # picture pixels per level pixel: across + i down


class Proposal(NamedTuple):
    score: float
    transform: SimilarityTransform


def build_pyramid(
    frame: Frame, region: Box, min_eye_distance: float, largest: float = math.inf
) -> Iterator[PyramidLevel]:
    """Cell features of `region`, for faces with eyes `smallest` to `largest` pixels apart."""
    shrink = min_eye_distance / WINDOW_EYE_DISTANCE
    while shrink * WINDOW_EYE_DISTANCE <= largest:
        downscale_level = max(math.ceil(math.log2(shrink / MAX_SAMPLING_STEP)), 0)
        left, top, width, height = (value >> downscale_level for value in region)
        size = round(region[2] / shrink), round(region[3] / shrink)
        if min(size) + 2 * PADDING < WINDOW_SIDE_CELLS * CELL_SIZE + 6:
            return
        source = frame.get_downscaled(downscale_level)[top : top + height, left : left + width]
        scale = complex(width / size[0], height / size[1]) * 2**downscale_level
        corner = complex(left, top) * 2**downscale_level - (PADDING - 1) * scale - HALF_PIXEL
        yield PyramidLevel(compute_hog_planes(_resize_and_pad(source, size)), corner, scale)
        shrink *= LEVEL_STEP


def _resize_and_pad(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    padded = cv2.copyMakeBorder(resized, PADDING, PADDING, PADDING, PADDING, cv2.BORDER_REPLICATE)
    return np.asarray(padded, np.uint8)


def generate_proposals(
    levels: Iterable[PyramidLevel], templates: WindowFilters, ranker: MultilayerPerceptron
) -> Iterator[Proposal]:
    """The likely windows, best first, less those that show the same thing as a better one.

    The templates pass dozens of windows in any room, and a covered face is seldom their favourite.
    `ranker` gives a second opinion on each, with log-odds for every tilt.
    """
    found = [(level, *find_local_maxima(level.planes, *templates)) for level in levels]
    if not found:
        return
    where = [(level, row, column) for level, places, _ in found for _, row, column in places.tolist()]
    odds = ranker(np.concatenate([windows for _, _, windows in found]))
    scores, offered = odds.max(axis=1), list[SimilarityTransform]()
    for index in np.argsort(-scores)[: np.count_nonzero(scores > RANK_FLOOR)]:
        level, row, column = where[index]
        transform = get_window_transform(level, row, column, odds[index].argmax())
        if not any(is_duplicate_proposal(transform, other) for other in offered):
            offered.append(transform)
            yield Proposal(float(scores[index]), transform)


def get_window_transform(level: PyramidLevel, row: int, column: int, tilt: int) -> SimilarityTransform:
    x, y = (
        (column + WINDOW_SIDE_CELLS / 2) * CELL_SIZE * level.scale.real,
        (row + WINDOW_SIDE_CELLS / 2) * CELL_SIZE * level.scale.imag,
    )
    axis = cmath.rect(WINDOW_EYE_DISTANCE * level.scale.real, math.radians(ROLL_ANGLES_DEGREES[tilt]))
    return SimilarityTransform(axis, level.corner + complex(x, y) - axis * WINDOW_CENTRE)


def is_duplicate_proposal(one: SimilarityTransform, other: SimilarityTransform) -> bool:
    """Whether feature location would lead from both to the same face."""
    small, large = sorted((abs(one.axis), abs(other.axis)))
    apart = abs(one.origin - other.origin + (one.axis - other.axis) * WINDOW_CENTRE)
    return apart < 0.6 * large and large < 1.7 * small
