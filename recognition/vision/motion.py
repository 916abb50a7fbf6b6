"""The temporal filter (Cendrillon and Lovell, section 4.1): where in the picture is something moving?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box, Floats, Pixels
from recognition.vision.numeric.kernels import kernel

MAX_MAP_SIDE_PIXELS = 120  # pixels. The filter works on the first halving of the frame that is this small.
TAPS = 5
SIGMA = 0.8  # frames
# Grey levels by which the filtered picture must step across zero. Sensor noise stays under it.
MIN_CROSSING_STEP = 14.0
MIN_MEAN_GREY_LEVEL = 16.0  # a darker frame is not brightened any further, since that would brighten its noise
MIN_CROSSING_COUNT = 6  # fewer than this together are noise
CLUSTER_DILATION_KERNEL = np.ones((7, 7), np.uint8)  # crossings this close together belong to one mover
# Equation 10 as printed gives a span of a pixel or two. The gain brings it to the size of a head,
# and the clamps keep it between these multiples of the standard deviation.
SPAN_GAIN, MIN_SPAN, MAX_SPAN = 30.0, 2.0, 5.0


def compute_gaussian_second_derivative(taps: int, sigma: float) -> Floats:
    """The temporal kernel. It sums to zero and is symmetric, so steady change gives no response."""
    times = (np.arange(taps) - (taps - 1) / 2) / sigma
    weights = (times**2 - 1) * np.exp(-(times**2) / 2)
    return np.asarray(weights - weights.mean(), np.float32)


TEMPORAL_KERNEL = compute_gaussian_second_derivative(TAPS, SIGMA)


def compute_search_span(deviation: float, crossings: int) -> float:
    """Equation 10: how far from the centroid to search. More motion gives a tighter span."""
    return deviation * min(max(SPAN_GAIN / math.sqrt(crossings), MIN_SPAN), MAX_SPAN)


@dataclass(frozen=True, eq=False)
class Motion:
    """Its maps are worked out when asked for, since most frames are not searched."""

    history: tuple[Pixels, ...]  # the last TAPS frames, shrunk
    downscale_level: int  # from the frame to the maps

    @cached_property
    def response(self) -> Floats:
        return _convolve(self.history, TEMPORAL_KERNEL)

    @cached_property
    def crossings(self) -> Pixels:
        """255 at each zero crossing."""
        return find_zero_crossings(self.response)

    def find_regions(self, excluded_boxes: Sequence[Box] = ()) -> list[Box]:
        """Where to look for a head around each cluster of crossings. Boxes are in the frame's pixels."""
        crossings = self.crossings.copy()
        for box in excluded_boxes:
            cv2.rectangle(crossings, [value >> self.downscale_level for value in box], 0, cv2.FILLED)
        if cv2.countNonZero(crossings) < MIN_CROSSING_COUNT:
            return []
        count, labels = cv2.connectedComponents(cv2.dilate(crossings, CLUSTER_DILATION_KERNEL))
        rows, columns = np.nonzero(crossings)
        owners = labels[rows, columns]
        clusters = [(columns[owners == label], rows[owners == label]) for label in range(1, count)]
        clusters.sort(key=lambda cluster: -len(cluster[0]))
        return [self._around(*cluster) for cluster in clusters if len(cluster[0]) >= MIN_CROSSING_COUNT]

    def _around(self, columns: np.ndarray, rows: np.ndarray) -> Box:
        edges = []
        for positions, size in zip((columns, rows), self.crossings.shape[::-1], strict=True):
            # One moving edge has almost no deviation, so allow at least half a small head.
            centre, reach = positions.mean(), max(compute_search_span(positions.std(), len(positions)), 8)
            edges.append((max(int(centre - reach), 0), min(int(centre + reach) + 2, size)))
        (left, right), (top, bottom) = edges
        scale = 2**self.downscale_level
        return left * scale, top * scale, (right - left) * scale, (bottom - top) * scale


class TemporalFilter:
    def __init__(self) -> None:
        self._history: tuple[Pixels, ...] = ()

    def add_frame(self, frame: Frame) -> Motion:
        downscale_level = max(math.ceil(math.log2(max(frame.width, frame.height) / MAX_MAP_SIDE_PIXELS)), 0)
        small = frame.get_downscaled(downscale_level).copy()  # a tiny frame is the caller's own array
        continuing = self._history and self._history[0].shape == small.shape
        self._history = (*self._history[1:], small) if continuing else (small,) * TAPS
        return Motion(self._history, downscale_level)


@kernel
def _convolve(history: tuple[Pixels, ...], weights: Floats) -> Floats:
    response = np.zeros(history[0].shape, np.float32)
    total = response.ravel()
    for tap in range(TAPS):
        grey = history[tap].ravel()
        # Dividing by the mean takes out a lamp's switching, which is too sudden for the kernel alone.
        gain = np.float32(weights[tap] * 128 / max(grey.sum() / len(grey), MIN_MEAN_GREY_LEVEL))
        for i in range(len(grey)):
            total[i] += gain * np.float32(grey[i])
    return response


@kernel
def find_zero_crossings(response: Floats) -> Pixels:
    """The paper's two 2x2 step kernels, thresholded and ORed, wherever the sign changes."""
    height, width = response.shape
    crossings = np.zeros((height, width), np.uint8)
    for row in range(height - 1):
        upper, lower, marks = response[row], response[row + 1], crossings[row]
        for column in range(width - 1):
            top, bottom = upper[column] + upper[column + 1], lower[column] + lower[column + 1]
            left, right = upper[column] + lower[column], upper[column + 1] + lower[column + 1]
            vertical = (top * bottom < 0) & (abs(top - bottom) > MIN_CROSSING_STEP)
            horizontal = (left * right < 0) & (abs(left - right) > MIN_CROSSING_STEP)
            marks[column] = 255 * (vertical | horizontal)
    return crossings
