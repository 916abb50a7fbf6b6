"""The two linear fits that the reference model is made with."""

import numpy as np

from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.eigenspace import fit_eigenspace

NEWTON_STEPS = 9


def fit_logistic(positives: Floats, negatives: Floats, penalty: float) -> tuple[Floats, float]:
    """Weights and bias of the log-odds of a positive, by Newton's method with an L2 penalty."""
    samples = np.concatenate([positives, negatives])
    mean = samples.mean(axis=0)
    samples = np.hstack([samples - mean, np.ones((len(samples), 1), samples.dtype)])
    labels = np.arange(len(samples)) < len(positives)
    weights = np.zeros(samples.shape[1], samples.dtype)
    for _ in range(NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(samples @ weights / 2)
        slope = (chances - labels) @ samples + penalty * weights
        doubts = chances * (1 - chances)
        undecided = doubts > 1e-3  # the others add almost nothing to the curvature
        weighted = samples[undecided] * np.sqrt(doubts[undecided])[:, None]
        curvature = weighted.T @ weighted + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, slope).astype(samples.dtype)
    return weights[:-1], float(weights[-1] - weights[:-1] @ mean)


def regress_on_eigenweights(samples: Floats, targets: Floats, count: int) -> tuple[Floats, Floats]:
    """The matrix and bias that predict `targets` from a sample's first `count` eigen-weights."""
    space = fit_eigenspace(samples, count)
    mean = targets.mean(axis=0)
    # The weights are uncorrelated, so least squares is one division for each of them.
    covariances = ((targets - mean).T @ samples / len(samples)) @ space.components.T
    matrix = (covariances / space.variances) @ space.components
    return np.ascontiguousarray(matrix.T), mean - matrix @ space.mean
