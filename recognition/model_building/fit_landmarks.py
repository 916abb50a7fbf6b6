"""Fit the cascade that locates a face's features."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from recognition.model_building.augmentation import augment_samples, jitter_transform
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_perceptron import fit_perceptron
from recognition.model_building.regression import regress_on_eigenweights
from recognition.vision.alignment import MEAN_SHAPE, SimilarityTransform
from recognition.vision.detection.landmarks import LandmarkRegressor, compute_patch_features, transform_shape
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.perceptron import LinearLayer, MultilayerPerceptron
from recognition.vision.threads import limit_blas_threads

# How far off a start is, in radians, log scale and eye distances.
AS_A_CANDIDATE, AFTER_ONE_STEP = (0.19, 0.15, 0.17), (0.11, 0.09, 0.11)
BETWEEN_FRAMES, SETTLED = (0.04, 0.03, 0.06), (0.025, 0.02, 0.025)
WELL_TURNED = 0.6  # such faces are rare in news photos, so they are shown more often
COVER_CHANCE = 0.45
LINEAR_EIGENFEATURES = 700
PERCEPTRON_SIZES, EPOCHS = [192, 96, 10], 12
TEACHER_COPIES, FINAL_COPIES = 4, 12
# Eye distances. A miss beyond this pulls no harder, since it is probably a wrong label.
ROBUST_MISS = 0.1


def add_augmented_copies(examples: list[TrainingSample], copies: int, random: Generator) -> Iterator[TrainingSample]:
    turned = [each for each in examples if abs(Face(each.points).yaw_ratio) > WELL_TURNED]
    yield from examples
    yield from augment_samples((examples + turned * 3) * copies, random, COVER_CHANCE)


def relabel_samples(examples: list[TrainingSample], random: Generator) -> list[TrainingSample]:
    """The examples with landmarks that we read ourselves. Those follow from what we can see of a
    face, so the next fit spends nothing on the first labels' noise."""
    teacher = _fit_fine_step(add_augmented_copies(examples, TEACHER_COPIES, random), random)

    def read(example: TrainingSample) -> TrainingSample:
        frame = Frame.from_pixels(example.grey)
        poses = [jitter_transform(SimilarityTransform.fit(example.points), random, *SETTLED) for _ in range(4)]
        return replace(
            example,
            points=np.mean([transform_shape(teacher(compute_patch_features(frame, at)), *at) for at in poses], axis=0),
        )

    def both_ways(example: TrainingSample) -> TrainingSample:
        flipped = read(example.mirror_horizontally()).mirror_horizontally()
        return replace(example, points=(read(example).points + flipped.points) / 2)

    return [both_ways(each) for each in examples]


def fit_landmark_regressor(
    examples: list[TrainingSample], faces: list[TrainingSample], random: Generator
) -> LandmarkRegressor:
    """`faces` are the examples with a few spoiled copies, which are enough for the linear steps."""
    first, second, nudge = (
        LinearLayer(*regress_on_eigenweights(*_starts(faces, [error] * 2, random), LINEAR_EIGENFEATURES))
        for error in (AS_A_CANDIDATE, AFTER_ONE_STEP, BETWEEN_FRAMES)
    )
    fine = _fit_fine_step(add_augmented_copies(examples, FINAL_COPIES, random), random)
    return LandmarkRegressor(first, second, fine, np.ascontiguousarray(nudge.weights.T))


def _fit_fine_step(faces: Iterable[TrainingSample], random: Generator) -> MultilayerPerceptron:
    patches, shapes = _starts(faces, [AFTER_ONE_STEP, BETWEEN_FRAMES, SETTLED], random)
    mean = MEAN_SHAPE.view(np.float64).astype(np.float32)
    targets = (shapes - mean) / ROBUST_MISS
    fitted = fit_perceptron(
        patches, PERCEPTRON_SIZES, lambda outputs, rows: (outputs - targets[rows]).clip(-1, 1), EPOCHS, random
    )
    return replace(
        fitted,
        output_layer=LinearLayer(
            fitted.output_layer.weights * ROBUST_MISS, fitted.output_layer.biases * ROBUST_MISS + mean
        ),
    )


@limit_blas_threads()
def _starts(
    faces: Iterable[TrainingSample], errors: list[tuple[float, float, float]], random: Generator
) -> tuple[Floats, Floats]:
    """The patches at poses that are off by `errors`, and where the landmarks lie in them."""
    patches, shapes = [], []
    for face in faces:
        frame, truth = Frame.from_pixels(face.grey), SimilarityTransform.fit(face.points)
        for transform in (jitter_transform(truth, random, *error) for error in errors):
            patches.append(compute_patch_features(frame, transform))
            shapes.append(transform.to_face(face.points))
    return np.array(patches), np.array(shapes, np.complex64).view(np.float32)
