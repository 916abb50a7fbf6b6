"""Open-set identification metrics. A face that was not detected counts as a miss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

Z_SCORE_95 = NormalDist().inv_cdf(0.975)
DET_POINT_COUNT = 40


class Proportion(NamedTuple):
    successes: int
    trials: int

    @property
    def rate(self) -> float | None:
        return self.successes / self.trials if self.trials else None

    def compute_interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval. It assumes at least one trial, and that the trials are independent."""
        z_squared = Z_SCORE_95**2
        centre = self.successes + z_squared / 2
        radius = Z_SCORE_95 * math.sqrt(self.successes * (1 - self.successes / self.trials) + z_squared / 4)
        return (centre - radius) / (self.trials + z_squared), (centre + radius) / (self.trials + z_squared)


class ProbeOutcome(NamedTuple):
    """The result of searching a gallery with one photo."""

    person_id: int | None  # None for an impostor
    nearest_id: int | None
    margin: float  # the nearest person's z-score less the threshold
    matched_ids: set[int]  # one for each face that was identified


def count_outcomes(outcomes: Sequence[ProbeOutcome]) -> dict[str, Proportion]:
    """By metric. Reports store these keys."""
    mated = [outcome for outcome in outcomes if outcome.person_id is not None]
    successes = {
        "rank1": [outcome.nearest_id == outcome.person_id for outcome in mated],
        "tpir": [outcome.person_id in outcome.matched_ids for outcome in mated],
        "misidentification_rate": [bool(outcome.matched_ids - {outcome.person_id}) for outcome in mated],
        "fpir": [bool(outcome.matched_ids) for outcome in outcomes if outcome.person_id is None],
    }
    return {metric: Proportion(sum(values), len(values)) for metric, values in successes.items()}


@dataclass(frozen=True)
class Rates:
    """From 0 to 1, or None if there was no probe to measure them on."""

    rank1: float | None
    tpir: float | None
    misidentification_rate: float | None
    fpir: float | None
    mated_probe_count: int
    impostor_probe_count: int

    @classmethod
    def from_outcomes(cls, outcomes: Sequence[ProbeOutcome]) -> Rates:
        counts = count_outcomes(outcomes)
        rates = {metric: proportion.rate for metric, proportion in counts.items()}
        return cls(**rates, mated_probe_count=counts["tpir"].trials, impostor_probe_count=counts["fpir"].trials)


def compute_det_curve(outcomes: Sequence[ProbeOutcome]) -> list[tuple[float, float]]:
    """(FPIR, 1 - TPIR) as the threshold falls."""
    impostor_margins = np.sort([outcome.margin for outcome in outcomes if outcome.person_id is None])[::-1]
    mated = [outcome for outcome in outcomes if outcome.person_id is not None]
    if not len(impostor_margins) or not mated:
        return []
    margins = np.array([outcome.margin if outcome.nearest_id == outcome.person_id else -np.inf for outcome in mated])
    counts = np.unique(np.geomspace(1, len(impostor_margins), DET_POINT_COUNT).astype(int)).tolist()
    return [(count / len(impostor_margins), float(np.mean(margins <= impostor_margins[count - 1]))) for count in counts]
