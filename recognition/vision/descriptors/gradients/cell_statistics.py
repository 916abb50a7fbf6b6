"""What half a face usually looks like, so that what is no face at all can be left out."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.descriptors.gradients.histograms import ORIENTATION_COUNT, MirroredFeatures
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.kernels import kernel

# Standard deviations of strangeness at which a cell starts to lose its say, and has lost it.
DOUBTED, IGNORED = 2.5, 5.0
# As the head turns, the side toward the camera counts for more.
NEAR_SIDE_GAIN = 0.7


@dataclass(frozen=True, eq=False)
class CellStatistics:
    mean: Floats  # (channels, rows, columns)
    anomaly_mean: Floats  # (rows, columns)
    anomaly_std: Floats

    def merge_halves(self, halves: MirroredFeatures, turn: float) -> tuple[Floats, Floats]:
        """The two halves' offsets from the mean face, averaged, and how much of each cell neither
        shows. A covered cell is taken from the other side, or else left out: two people behind
        one mask must not look alike."""
        deviations = (compute_anomaly_scores(*halves, self.mean) - self.anomaly_mean) / self.anomaly_std
        middle = float(np.sort(deviations, axis=None)[deviations.size // 2])
        deviations -= max(middle, 0)  # blur makes every cell strange, a cover only some
        return _average(*halves, self.mean, deviations, min(max(NEAR_SIDE_GAIN * turn, -0.95), 0.95))


@kernel
def compute_anomaly_scores(cells: Floats, seen: Floats, mean: Floats) -> Floats:
    """(2, rows, columns): how far each cell's 3x3 neighbourhood lies from the mean face."""
    _, rows, columns = seen.shape
    usual, blurred = mean.reshape(len(mean), -1), np.zeros_like(seen)
    for side in range(2):
        own, squares = cells[side].reshape(usual.shape), np.zeros(rows * columns, np.float32)
        for k in range(ORIENTATION_COUNT):
            for i in range(len(squares)):
                squares[i] += (own[k, i] - usual[k, i]) ** 2
        for y, x in np.ndindex(rows, columns):
            square = squares[y * columns + x] / np.float32(9) if seen[side, y, x] > 0 else np.float32(0)
            for row in (max(y - 1, 0), y, min(y + 1, rows - 1)):
                for column in (max(x - 1, 0), x, min(x + 1, columns - 1)):
                    blurred[side, row, column] += square
    return blurred


@kernel
def _average(cells: Floats, seen: Floats, mean: Floats, deviations: Floats, nearer: float) -> tuple[Floats, Floats]:
    trust = np.empty_like(seen)
    for side, y, x in np.ndindex(seen.shape):
        belief = min(max((IGNORED - float(deviations[side, y, x])) / (IGNORED - DOUBTED), 0.0), 1.0)
        trust[side, y, x] = belief * seen[side, y, x] * (1 - nearer if side else 1 + nearer)
    whole = np.maximum(trust[0] + trust[1], np.float32(1))
    left, right = (trust[0] / whole).ravel(), (trust[1] / whole).ravel()
    usual = mean.reshape(len(mean), -1)
    halves, merged = cells.reshape(2, *usual.shape), np.empty_like(usual)
    for k in range(len(usual)):
        for i in range(len(left)):
            merged[k, i] = left[i] * (halves[0, k, i] - usual[k, i]) + right[i] * (halves[1, k, i] - usual[k, i])
    return merged.reshape(mean.shape), (np.float32(1) - left - right).reshape(whole.shape)
