"""A small perceptron on eigen-weights, for the readings that no linear map gets right when a face
is partly covered: where it is, where its features are, and whether it is a face."""

from dataclasses import dataclass

import numpy as np

from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.kernels import kernel
from recognition.vision.numeric.quantisation import QuantisedMatrix


@dataclass(frozen=True, eq=False)
class LinearLayer:
    weights: Floats  # (inputs, outputs)
    biases: Floats

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray(inputs.dot(self.weights) + self.biases)


@dataclass(frozen=True, eq=False)
class MultilayerPerceptron:
    first_weights: QuantisedMatrix  # the projection on the eigenspace is multiplied into them
    first_biases: Floats
    hidden_layer: LinearLayer
    output_layer: LinearLayer

    def __call__(self, inputs: Floats) -> Floats:
        """The outputs for one vector, or for each of (count, size) vectors."""
        sums, second, last = self.first_weights.dot(inputs), self.hidden_layer, self.output_layer
        outputs = _finish(sums.ravel(), self.first_biases, second.weights, second.biases, last.weights, last.biases)
        return outputs[0] if inputs.ndim == 1 else outputs


@kernel
def _finish(sums: Floats, biases: Floats, second: Floats, second_biases: Floats, last: Floats, ends: Floats) -> Floats:
    """The layers after the first's sums. They are so small that NumPy's calls would cost more than the work."""
    firsts = sums.reshape(-1, len(biases))
    outputs = np.empty((len(firsts), len(ends)), np.float32)
    for row in range(len(firsts)):
        outputs[row] = _rectified_layer(_rectified_layer(firsts[row] + biases, second, second_biases), last, ends)
    return outputs


@kernel
def _rectified_layer(inputs: Floats, weights: Floats, biases: Floats) -> Floats:
    outputs = biases.copy()
    for i, strength in enumerate(inputs):
        if strength > 0:
            for j in range(len(outputs)):
                outputs[j] += strength * weights[i, j]
    return outputs
