"""Is it a face? Distance from face space (Cendrillon and Lovell, section 4.2).

The patch is already aligned, so every candidate has the same size and no scale is favoured.
A blank wall lies close to face space too, so the distance is set against that to clutter space.
"""

from dataclasses import dataclass

import numpy as np

from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.eigenspace import Eigenspace
from recognition.vision.numeric.kernels import kernel
from recognition.vision.numeric.perceptron import MultilayerPerceptron
from recognition.vision.numeric.quantisation import QuantisedMatrix


def compute_distance_terms(patches: Floats, spaces: list[Eigenspace]) -> Floats:
    """The parts of each patch's distance from each space: squared weights, then the residual."""
    parts = [(np.square(space.whiten(patches)), space.compute_residual(patches)[:, None]) for space in spaces]
    return np.hstack([part for pair in parts for part in pair])


@dataclass(frozen=True, eq=False)
class SubspaceDistanceModel:
    """Log-odds of a face, as a weighted sum of `compute_distance_terms` and of the patch itself.

    That sum is a quadratic form, stored multiplied out so that it costs one projection.
    """

    axis_weights: Floats  # (k,), for the squared projections
    length_weight: float  # for the squared length of the patch
    linear: Floats  # (d,)
    bias: float

    @classmethod
    def from_weights(cls, spaces: list[Eigenspace], weights: Floats, bias: float) -> SubspaceDistanceModel:
        """`weights` are for the patch's own values, followed by its `compute_distance_terms`."""
        size = len(spaces[0].mean)
        linear, rest = weights[:size].copy(), weights[size:]
        axis_weights, length_weight = [], 0.0
        for space in spaces:
            count = len(space.variances)
            outside, centre = float(rest[count]), space.components @ space.mean
            inside = rest[:count] / space.variances - outside
            linear -= 2 * ((inside * centre) @ space.components + outside * space.mean)
            bias += float(inside @ centre**2 + outside * space.mean @ space.mean)
            axis_weights.append(inside)
            length_weight += outside
            rest = rest[count + 1 :]
        return cls(np.concatenate(axis_weights), length_weight, linear, bias)

    def compute_log_odds(self, patch: Floats, along: Floats) -> float:
        return _quadratic_form(patch, along, self.axis_weights, self.length_weight, self.linear) + self.bias


@kernel
def _quadratic_form(patch: Floats, along: Floats, axis_weights: Floats, length_weight: float, linear: Floats) -> float:
    total = squares = np.float32(0)
    for i in range(len(along)):
        total += axis_weights[i] * along[i] * along[i]
    for i in range(len(patch)):
        total += linear[i] * patch[i]
        squares += patch[i] * patch[i]
    return float(total + length_weight * squares)


@dataclass(frozen=True, eq=False)
class FaceClassifier:
    """A covered face is far from face space, so a perceptron on the same weights has an equal say."""

    axes: QuantisedMatrix  # (k, d): the components of face space and of clutter space
    distance_model: SubspaceDistanceModel
    mlp: MultilayerPerceptron

    def compute_log_odds(self, patch: Floats) -> float:
        along = self.axes.dot(patch)
        return (self.distance_model.compute_log_odds(patch, along) + self.mlp(along).item()) / 2
