"""The threshold policy: from a score to a z-score, and from ranked candidates to a match and its confidence."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import median

from recognition.vision.descriptors.calibration import STANDARD_NORMAL, ScoreCalibration
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.matching.candidates import NO_MATCH, Candidate, Match
from recognition.vision.matching.index import Template

DEFAULT_TARGET_FPIR = 1 / 200
# How thickly members' own scores lie near the threshold, per standard deviation.
GENUINE_DENSITY = 0.06
# Standard deviations by which the best person must lead the next.
MIN_TOP_TWO_MARGIN = 0.6
# Added to the threshold. Without it, the worst rehearsed cameras name over twice the chosen rate.
THRESHOLD_MARGIN = 0.1
# At one poor camera, lookalikes pass a small gallery's threshold until retraining has taken that camera out, which
# needs other people at it. Until then a person gets the threshold of a gallery of at least this many.
MIN_UNADAPTED_GALLERY_SIZE = 16
MIN_SAME_DOMAIN_COUNT = 3  # other people; with fewer, what they share is as much their faces as their camera


@dataclass(frozen=True, eq=False)
class ThresholdPolicy:
    calibration: ScoreCalibration
    whitening: WhiteningTransform
    target_fpir: float
    gallery_size: int
    min_unadapted_gallery_size: int

    @cached_property
    def z_threshold(self) -> float:
        """The z-score that a candidate needs for a match."""
        return self._base_z_threshold + THRESHOLD_MARGIN + self.whitening.threshold_offset

    def compute_z_score(self, score: float, template: Template) -> float:
        return self.calibration.compute_z_score(score, self._compute_mean_shift(template))

    def compute_median_score_threshold(self, templates: list[Template]) -> float:
        """The score that a match needs, for the median one of `templates`."""
        mean_shift = median([self._compute_mean_shift(template) for template in templates] or [0.0])
        return self.calibration.compute_score(self.z_threshold, mean_shift)

    def select_match(self, candidates: list[Candidate], extra_margin: float) -> Match:
        if not candidates or candidates[0].z_score < self.z_threshold + extra_margin:
            return NO_MATCH
        if len(candidates) > 1 and candidates[0].z_score - candidates[1].z_score < MIN_TOP_TWO_MARGIN:
            return NO_MATCH
        return self.build_match(candidates[0])

    def build_match(self, candidate: Candidate) -> Match:
        z_score = candidate.z_score - self.whitening.threshold_offset
        return Match(candidate.person_id, compute_confidence(z_score, self.gallery_size))

    @cached_property
    def _base_z_threshold(self) -> float:
        return compute_z_threshold(self.target_fpir, self.gallery_size)

    @cached_property
    def _unadapted_score_threshold(self) -> float:
        return self.calibration.compute_score(self._base_z_threshold)

    @cached_property
    def _mean_shift_range(self) -> tuple[float, float]:
        """The minimum is for a person who shares a camera with few of the fitted people, so that the
        allowance need only cover a gallery of those few. The fraction of same-camera people that can go
        unnoticed falls with the root of the number fitted."""
        fitted_count = min(self.whitening.person_count, self.gallery_size)
        same_domain_count = self.gallery_size - fitted_count + math.ceil(math.sqrt(fitted_count))
        gap = self._base_z_threshold - compute_z_threshold(self.target_fpir, same_domain_count)
        max_shift = self.calibration.compute_mean_shift(self.whitening.person_count)
        return min(gap * self.calibration.impostor_std, max_shift), max_shift

    @cached_property
    def _small_gallery_penalty(self) -> float:
        gap = compute_z_threshold(self.target_fpir, self.min_unadapted_gallery_size) - self._base_z_threshold
        return max(gap, 0) * self.calibration.impostor_std

    def _compute_mean_shift(self, template: Template) -> float:
        """How far retraining has lowered impostor scores against `template`, in Fisher z.
        It is negative in a small gallery, if the person's camera is still in those scores."""
        min_shift, max_shift = self._mean_shift_range
        # Both terms rest on the person's camera, so they do not add up: in simulation, their sum gave an FPIR of 1%.
        attenuation_shift = max(template.score_attenuation, 0) * self._unadapted_score_threshold
        shift = min(math.hypot(min_shift, attenuation_shift), max_shift)
        shift += template.sample_diversity * (max_shift - shift)
        affinity = template.domain_affinity * min((self.whitening.person_count - 1) / MIN_SAME_DOMAIN_COUNT, 1)
        return shift - self._small_gallery_penalty * (1 - max(affinity, template.sample_diversity))


@lru_cache(maxsize=256)
def compute_z_threshold(target_fpir: float, people: int) -> float:
    """The deviations that a stranger's best score among `people` passes at `target_fpir`."""
    return -STANDARD_NORMAL.inv_cdf(target_fpir / max(people, 1))


def compute_confidence(z_score: float, people: int) -> float:
    """The chance that the name is right, if members and strangers come equally often."""
    stranger_density = people * STANDARD_NORMAL.pdf(max(z_score, 0))
    return GENUINE_DENSITY / (GENUINE_DENSITY + stranger_density)
