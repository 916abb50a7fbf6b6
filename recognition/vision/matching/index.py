"""The gallery as the matcher holds it: a template for each person, and a roll for finding the nearest."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import truediv
from typing import NamedTuple

import numpy as np

from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.quantisation import QuantisedMatrix

# A photo's mean cosine with the person's nearest other one. Most people of the training set's
# news photos lie under the first, and those of even a poor single camera over the second.
OTHER_CAMERAS, ONE_CAMERA = 0.3, 0.39
FEWEST_VARIED = 4
# Scores against somebody at the gallery's own camera fall this much further, since the camera goes too.
COMPANY_GAIN = 0.4
BATCH = 500  # people placed at a time, which keeps the temporary arrays small


@dataclass(frozen=True, eq=False)
class Template:
    """One person's photos. Most people are never shortlisted, so the rest is worked out late."""

    person_id: int
    embeddings: Floats  # (photos, size)
    whitening: WhiteningTransform

    def compute_score(self, against_photos: Floats) -> float:
        """The mean of the cosines with the person's mean and with their nearest photo."""
        products = self.embeddings.astype(np.float32).dot(against_photos).tolist()  # so few are faster as a list
        mean_length, *lengths = self._lengths
        nearest = max(map(truediv, products, lengths, strict=True))
        return float(sum(products) / len(products) / mean_length + nearest) / 2

    def compute_mean(self) -> Floats:
        return np.asarray(self.embeddings.mean(axis=0, dtype=np.float32))

    @cached_property
    def _lengths(self) -> list[float]:
        """Of the mean and then of each photo, once whitened."""
        whitened = self.whitening.whiten(np.vstack([self.compute_mean(), self.embeddings]))
        return [float(length) + 1e-12 for length in np.linalg.norm(whitened, axis=1)]

    @cached_property
    def score_attenuation(self) -> float:
        """The share by which the space lowers strangers' scores against this person. A cosine ignores what
        is damped in everybody alike, and a large gallery damps nearly every direction."""
        damped = 1 - self._lengths[0] / (float(np.linalg.norm(self.compute_mean())) * self.whitening.rms_gain + 1e-12)
        return damped * (1 + COMPANY_GAIN * self.domain_affinity)

    @cached_property
    def domain_affinity(self) -> float:
        """From 0 to 1: how surely retraining has taken this person's camera out of the scores."""
        return self.whitening.compute_domain_affinity(self.compute_mean())

    @cached_property
    def sample_diversity(self) -> float:
        """1 if each photo is from a camera of its own, so that a stranger can share at most one."""
        if len(self.embeddings) < FEWEST_VARIED:
            return 0.0
        embeddings = self.embeddings.astype(np.float32)
        closeness = (embeddings @ embeddings.T - np.eye(len(embeddings))).max(axis=1).mean()
        return float(np.interp(closeness, [OTHER_CAMERAS, ONE_CAMERA], [1, 0]))


class TemplateIndex(NamedTuple):
    """Everybody's mean, placed in the space. Bytes are exact enough for a shortlist."""

    templates: list[Template]
    means: QuantisedMatrix  # (people, size)

    @classmethod
    def from_embeddings(cls, people: Mapping[int, Floats | None], space: WhiteningTransform) -> TemplateIndex:
        templates = [Template(key, each, space) for key, each in people.items() if each is not None and len(each)]
        batches = (templates[start : start + BATCH] for start in range(0, len(templates) + 1, BATCH))
        means = (np.reshape([each.compute_mean() for each in batch], (-1, len(space.centroid))) for batch in batches)
        return cls(
            templates,
            QuantisedMatrix.stack([QuantisedMatrix.from_floats(space.transform_embeddings(batch)) for batch in means]),
        )

    def without_people(self, people: Container[int]) -> TemplateIndex:
        kept = [row for row, template in enumerate(self.templates) if template.person_id not in people]
        return TemplateIndex([self.templates[row] for row in kept], self.means.take_rows(kept))

    def concatenate(self, other: TemplateIndex) -> TemplateIndex:
        return TemplateIndex(self.templates + other.templates, QuantisedMatrix.stack([self.means, other.means]))

    def find_nearest(self, placed: Floats, count: int) -> list[Template]:
        if len(self.templates) <= count:
            return self.templates
        return [self.templates[row] for row in np.argpartition(-self.means.dot(placed), count)[:count]]
