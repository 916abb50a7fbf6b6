"""Fit a perceptron to eigen-weights, by Adam with weight decay (Loshchilov and Hutter)."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from recognition.vision.numeric.arrays import Booleans, Floats, Integers
from recognition.vision.numeric.eigenspace import fit_eigenspace
from recognition.vision.numeric.perceptron import LinearLayer, MultilayerPerceptron
from recognition.vision.numeric.quantisation import QuantisedMatrix

# The slope of the loss, from some samples' outputs and row numbers.
Slope = Callable[[Floats, Integers], Floats]
EIGENFEATURES = 700
BATCH, FASTEST_RATE, DECAY = 512, 3e-3, 0.1


def fit_perceptron(
    samples: Floats, sizes: list[int], slope: Slope, epochs: int, random: Generator
) -> MultilayerPerceptron:
    """`sizes` are those of the three layers' outputs."""
    space = fit_eigenspace(samples[:: len(samples) // 40_000 + 1], EIGENFEATURES)
    # Half-way to white: the faint eigenfeatures are learned in time, and their noise stays faint.
    projection = (space.components / space.variances[:, None] ** 0.25).T
    projection /= np.sqrt(np.sqrt(space.variances).mean())
    inputs = samples @ projection
    inputs -= space.mean @ projection
    first, second, last = _descend(inputs, sizes, slope, epochs, random)
    weights = QuantisedMatrix.from_floats((projection @ first.weights).T)
    return MultilayerPerceptron(weights, first.biases - weights.dot(space.mean), second, last)


def fit_classifier(
    samples: Floats, labels: Booleans, sizes: list[int], epochs: int, random: Generator
) -> MultilayerPerceptron:
    """Its outputs are the log-odds of each column of `labels`."""

    def slope(outputs: Floats, rows: Integers) -> Floats:
        return 0.5 + 0.5 * np.tanh(outputs / 2) - labels[rows]

    return fit_perceptron(samples, [*sizes, labels.shape[1]], slope, epochs, random)


def _descend(inputs: Floats, sizes: list[int], slope: Slope, epochs: int, random: Generator) -> list[LinearLayer]:
    layers = [
        LinearLayer(random.standard_normal(shape, np.float32) * shape[0] ** -0.5, np.zeros(shape[1], np.float32))
        for shape in pairwise([inputs.shape[1], *sizes])
    ]
    values = [value for layer in layers for value in (layer.weights, layer.biases)]
    moments = [np.zeros((2, *value.shape), np.float32) for value in values]
    order = np.concatenate([random.permutation(len(inputs)) for _ in range(epochs)])
    batches = np.array_split(order, len(order) // BATCH)
    for step, rows in enumerate(batches, start=1):
        rate = FASTEST_RATE * min(20 * step / len(batches), 1 - step / len(batches))
        gradients = _gradients(layers, inputs[rows], rows, slope)
        for value, gradient, (mean, square) in zip(values, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / step) * (gradient * gradient + 1e-16 - square)
            value -= rate * (mean / np.sqrt(square) + DECAY * value)
    return layers


def _gradients(layers: list[LinearLayer], inputs: Floats, rows: Integers, slope: Slope) -> list[Floats]:
    fed = [inputs]
    for layer in layers[:-1]:
        fed.append(np.maximum(layer(fed[-1]), 0))
    error, gradients = slope(layers[-1](fed[-1]), rows) / len(rows), list[Floats]()
    for layer, given in zip(layers[::-1], fed[::-1], strict=True):
        gradients[:0] = given.T @ error, error.sum(axis=0)
        if given is not inputs:
            error = (error @ layer.weights.T) * (given > 0)
    return gradients
