"""Principal components: the mathematics of both papers, for any kind of vector.

Equation numbers are those of Cendrillon and Lovell, section 3.
"""

from dataclasses import dataclass

import numpy as np

from recognition.vision.numeric.arrays import Floats


@dataclass(frozen=True, eq=False)
class Eigenspace:
    mean: Floats  # (d,), equation 4
    components: Floats  # (k, d), orthonormal rows, equation 2
    variances: Floats  # (k,), the eigenvalues, largest first, equation 9

    def project(self, vectors: Floats) -> Floats:
        """Weights (..., k) of vectors (..., d): Au, Legare and Shaikh, section 2.2."""
        return (vectors - self.mean) @ self.components.T

    def whiten(self, vectors: Floats) -> Floats:
        """Weights in standard deviations, so that their Euclidean distance is Mahalanobis's."""
        return np.asarray(self.project(vectors) / np.sqrt(self.variances))

    def reconstruct(self, weights: Floats) -> Floats:
        """The vector that the first `weights.shape[-1]` components describe."""
        return self.mean + weights @ self.components[: weights.shape[-1]]

    def compute_residual(self, vectors: Floats) -> Floats:
        """The squared distance from the space: what reconstruction cannot explain."""
        error = vectors - self.reconstruct(self.project(vectors))
        return np.asarray(np.vecdot(error, error))


def fit_eigenspace(samples: Floats, count: int, variance_ratio: float = 1.0) -> Eigenspace:
    """The leading components of (M, d) samples: at most `count`, and fewer if those already
    hold more than `variance_ratio` of the variance (Au, Legare and Shaikh, section 2.1)."""
    mean = samples.mean(axis=0, dtype=np.float64).astype(samples.dtype)
    components, scatters = compute_principal_axes(samples - mean, count, variance_ratio)  # equation 3
    return Eigenspace(mean, components, scatters / len(samples))


def compute_principal_axes(offsets: Floats, count: int, variance_ratio: float = 1.0) -> tuple[Floats, Floats]:
    """The directions in which (M, d) offsets scatter most, and their sums of squares along each."""
    # With fewer samples than dimensions, the M x M problem has the same eigenvalues.
    small = len(offsets) < offsets.shape[1]
    scatters, vectors = np.linalg.eigh(offsets @ offsets.T if small else offsets.T @ offsets)  # equation 5
    scatters, vectors = scatters[::-1], vectors[:, ::-1]

    enough = int(np.searchsorted(np.cumsum(scatters), variance_ratio * scatters.sum(), "right")) + 1
    rank = int(np.sum(scatters > scatters[0] * 1e-7))
    count = min(count, enough, rank)
    components = vectors[:, :count].T @ offsets if small else vectors[:, :count].T
    components = components / np.linalg.norm(components, axis=1, keepdims=True)
    # An eigenvector's sign is arbitrary: fix it, so that a rebuild gives the same model.
    peaks = components[np.arange(count), np.abs(components).argmax(axis=1)]
    return np.ascontiguousarray(components * np.sign(peaks)[:, None]), scatters[:count].copy()
