"""The second eigenspace: the reference's weights, reshaped to suit one gallery."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recognition.vision.numeric.arrays import Floats, l2_normalise
from recognition.vision.numeric.kernels import kernel
from recognition.vision.serialisation import NpzFormat

# A mean cosine with the others. In rehearsals with two cameras, a lower one let more strangers through.
FULL_AFFINITY_COSINE = 0.045


@dataclass(frozen=True, eq=False)
class WhiteningTransform:
    """The identity, less some damping of the directions in which the gallery misleads."""

    directions: Floats  # (k, size), orthonormal rows
    attenuation: Floats  # (k,), from 0 (kept) to 1 (removed)
    centroid: Floats  # (size,): what its people have in common, such as a camera
    person_count: int  # how many it was fitted to
    threshold_offset: float  # what the gallery's own evidence adds to the threshold, in standard deviations

    @classmethod
    def build_identity(cls, size: int) -> WhiteningTransform:
        return cls(np.zeros((0, size), np.float32), np.zeros(0, np.float32), np.zeros(size, np.float32), 0, 0.0)

    @cached_property
    def rms_gain(self) -> float:
        """What whitening leaves of a unit vector that has nothing to do with the gallery: a root mean square."""
        return float(np.sqrt(1 - (self.attenuation * (2 - self.attenuation)).sum() / len(self.centroid)))

    def whiten(self, embeddings: Floats) -> Floats:
        return embeddings - (embeddings @ self.directions.T * self.attenuation) @ self.directions

    def transform_embeddings(self, embeddings: Floats) -> Floats:
        """Unit vectors whose dot product is the Mahalanobis cosine."""
        return l2_normalise(self.whiten(embeddings.astype(np.float32, copy=False)))

    def transform_groups(self, groups: list[Floats]) -> list[Floats]:
        """Many people's photos placed. One large product is several times as fast as a small one for each."""
        return np.split(
            self.transform_embeddings(np.concatenate(groups)), np.cumsum([len(group) for group in groups[:-1]])
        )

    def transform_probe(self, embedding: Floats) -> tuple[Floats, Floats]:
        """One vector placed, and that whitened again. Whitening is symmetric, so the second's dot product
        with a photo as it is stored saves whitening the photo."""
        return _whiten_twice(embedding.astype(np.float32, copy=False), self.directions, self.attenuation)

    def compute_domain_affinity(self, mean: Floats) -> float:
        """From 0 to 1: how clearly this person shares a camera with the people whom the space was
        fitted to. If they do, it has taken that camera out of their scores."""
        if self.person_count < 2:
            return 0.0
        # Their own part of the centre is no likeness to anybody. For a newcomer this errs low, which is safe.
        others = (self.person_count * self.centroid - mean) / (self.person_count - 1)
        return min(max(float(others.dot(l2_normalise(mean))) / FULL_AFFINITY_COSINE, 0.0), 1.0)

    def to_bytes(self) -> bytes:
        return WHITENING_FORMAT.serialise(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> WhiteningTransform:
        return WHITENING_FORMAT.deserialise(data)


WHITENING_FORMAT = NpzFormat(
    WhiteningTransform,
    version=2,
    keys={
        WhiteningTransform: {
            "directions": "directions",
            "attenuation": "attenuation",
            "centroid": "centroid",
            "person_count": "person_count",
            "threshold_offset": "threshold_offset",
        }
    },
)


@kernel
def _whiten_twice(embedding: Floats, directions: Floats, damping: Floats) -> tuple[Floats, Floats]:
    """The time goes into reading the directions, so each is read once."""
    once, twice = embedding.copy(), embedding.copy()
    for k in range(len(directions)):
        along = np.float32(0)
        for i in range(len(embedding)):
            along += directions[k, i] * embedding[i]
        first = along * damping[k]
        second = first * (np.float32(2) - damping[k])
        for i in range(len(embedding)):
            once[i] -= first * directions[k, i]
            twice[i] -= second * directions[k, i]
    length = np.sqrt(np.square(once).sum()) + np.float32(1e-12)
    return once / length, twice / length
