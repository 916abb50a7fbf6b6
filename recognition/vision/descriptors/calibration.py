"""The distribution of a descriptor's impostor scores.

The Fisher transform (artanh) of a stranger's score against one person has a normal upper tail.
Scores are therefore handled as standard deviations along that tail, whatever the descriptor.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from recognition.vision.numeric.arrays import Floats

STANDARD_NORMAL = NormalDist()
# The tail is fitted between these shares of pairs, since only the tail decides anything.
TAIL_FRACTIONS = np.geomspace(0.05, 0.001, 12)
MAX_SIMULATED_GALLERY_SIZE = 32  # people in a gallery; no further relief is assumed beyond what was rehearsed


@dataclass(frozen=True)
class ScoreCalibration:
    impostor_mean: float
    impostor_std: float
    # The tail allows for sharing a camera. Retraining on two people lowers strangers' scores against
    # them by this much, and each doubling of the gallery a little more.
    base_mean_shift: float = 0.0
    mean_shift_per_doubling: float = 0.0

    def compute_mean_shift(self, fitted_people: int) -> float:
        return self.base_mean_shift + self.mean_shift_per_doubling * math.log2(
            min(max(fitted_people, 2), MAX_SIMULATED_GALLERY_SIZE) / 2
        )

    def compute_z_score(self, score: float, mean_shift: float = 0.0) -> float:
        """How unusual a score is for a stranger."""
        return (math.atanh(min(max(score, -0.999), 0.999)) - self.impostor_mean + mean_shift) / self.impostor_std

    def compute_score(self, z_score: float, mean_shift: float = 0.0) -> float:
        return math.tanh(self.impostor_mean - mean_shift + z_score * self.impostor_std)


def fit_impostor_tail(stranger_scores: Floats) -> ScoreCalibration:
    """From the scores of strangers against single people who sat before the same camera."""
    transformed = np.arctanh(stranger_scores.clip(-0.999, 0.999))
    z_score = [-STANDARD_NORMAL.inv_cdf(share) for share in TAIL_FRACTIONS]
    spread, centre = np.polyfit(z_score, np.quantile(transformed, 1 - TAIL_FRACTIONS), 1)
    return ScoreCalibration(float(centre), float(spread))
