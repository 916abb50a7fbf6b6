"""Fit the reference eigenspaces, and calibrate them on people and cameras that they have not seen."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from recognition.evaluation.calibration import EmbeddingGroups, calibrate_descriptor
from recognition.model_building.augmentation import augment_samples, jitter_transform, simulate_low_quality_camera
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_frontaliser import fit_frontaliser
from recognition.parallel import map_in_threads
from recognition.reference.npz_format import MODEL_FORMAT
from recognition.vision.alignment import SimilarityTransform
from recognition.vision.descriptors.calibration import ScoreCalibration
from recognition.vision.descriptors.descriptor import EigenDescriptor
from recognition.vision.descriptors.gradients.cell_statistics import CellStatistics, compute_anomaly_scores
from recognition.vision.descriptors.gradients.descriptor import GradientDescriptor
from recognition.vision.descriptors.gradients.histograms import MirroredFeatures, compute_gradient_features
from recognition.vision.descriptors.pixels import PixelDescriptor
from recognition.vision.detection.cascade import CascadeDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.model import PretrainedModel
from recognition.vision.numeric.arrays import Booleans, Floats, Integers, l2_normalise
from recognition.vision.numeric.eigenspace import fit_eigenspace
from recognition.vision.numeric.quantisation import QuantisedMatrix
from recognition.vision.serialisation import compute_fingerprint
from recognition.vision.threads import limit_blas_threads

SPOILED_COPIES = 6
# How many eigenfaces are fitted, and how many mixtures of them are kept.
EIGENSPACE_SIZES = {"gradients": (2000, 800), "pixels": (300, 200)}
PORTRAIT_COUNT, OUTLINE_COUNT = 200, 128
SPOILED_SHARE = 0.9  # of the within-person covariance; the rest is from real photos alone
LEVELLED = 0.3  # the share of the mixtures, steadiest first, that count the same
RIDGE = 0.25  # added to the within-person variances, which few people's photos underestimate


@dataclass(frozen=True)
class Samples:
    """Measurements of examples, a row for each."""

    values: Floats
    people: Integers
    sources: Integers
    real: Booleans

    def where(self, chosen: Booleans) -> Samples:
        return Samples(self.values[chosen], self.people[chosen], self.sources[chosen], self.real[chosen])


def fit_pretrained_model(
    examples: list[TrainingSample], one_camera: set[int], detector: CascadeDetector, random: Generator
) -> PretrainedModel:
    """`one_camera` are the sources whose people all sat before one camera."""
    real = relocate(examples, detector, random)
    spoiled = relocate(augment_samples(examples * SPOILED_COPIES, random, 0.15), detector, random)
    poor = relocate(
        [simulate_low_quality_camera(each) for each in examples if each.source in one_camera], detector, random
    )

    def fit[Fitted: EigenDescriptor](blank: Fitted) -> Fitted:
        samples = _samples(blank, real + spoiled, len(real))
        cameras = list(unseen_cameras(blank.name, samples, _samples(blank, poor, 0), one_camera))
        mean, axes = fit_axes(blank.name, samples)
        fitted = replace(blank, mean=mean, axes=QuantisedMatrix.from_floats(axes))
        fingerprint = compute_fingerprint(axes.tobytes(), MODEL_FORMAT.serialise(detector.landmark_regressor))
        return replace(fitted, fingerprint=fingerprint, calibration=calibrate_descriptor(fitted, cameras))

    # Without the cameras' people, who must be new to all that the calibration rehearses.
    straightener = fit_frontaliser([each for each in real if each.source not in one_camera], random)
    faces = [
        compute_gradient_features(straightener.frontalise_face(Frame.from_pixels(each.grey), Face(each.points)))
        for each in real
    ]
    typical = fit_cell_statistics(faces)
    merged = [
        typical.merge_halves(face, Face(each.points).yaw_ratio)[0].ravel()
        for face, each in zip(faces, real, strict=True)
    ]
    unfitted = "", ScoreCalibration(0, 1), np.zeros(0), QuantisedMatrix.from_floats(np.zeros((1, 1)))
    gradients = fit(
        GradientDescriptor(*unfitted, straightener, typical, fit_eigenspace(np.array(merged), OUTLINE_COUNT))
    )
    pixels = fit(PixelDescriptor(*unfitted))
    return PretrainedModel(
        detector, gradients, pixels, fit_eigenspace(_measure(pixels.extract_features, real), PORTRAIT_COUNT)
    )


@limit_blas_threads()
def relocate(examples: Iterable[TrainingSample], detector: CascadeDetector, random: Generator) -> list[TrainingSample]:
    """The examples with our own landmarks, so that the eigenspace learns the locator's errors."""
    located = []
    for example in examples:
        truth = SimilarityTransform.fit(example.points)
        face = detector.refine_proposal(
            Frame.from_pixels(example.grey), jitter_transform(truth, random, 0.1, 0.08, 0.1), min_log_odds=-5
        )
        if face and np.abs(face.points - example.points).mean() < 0.2 * abs(truth.axis):
            located.append(replace(example, points=face.points))
    return located


@limit_blas_threads()
def _measure(measurement: Callable[[Frame, Face], Floats], examples: list[TrainingSample]) -> Floats:
    return np.array(
        list(map_in_threads(lambda each: measurement(Frame.from_pixels(each.grey), Face(each.points)), examples))
    )


def _samples(descriptor: EigenDescriptor, examples: list[TrainingSample], real_count: int) -> Samples:
    people, sources = np.array([(each.person, each.source) for each in examples]).T
    return Samples(
        _measure(descriptor.extract_features, examples), people, sources, np.arange(len(examples)) < real_count
    )


def fit_cell_statistics(faces: list[MirroredFeatures]) -> CellStatistics:
    mean = np.mean([halves.cells for halves in faces], axis=(0, 1))
    distances = np.concatenate([compute_anomaly_scores(*halves, mean) for halves in faces])
    return CellStatistics(mean, distances.mean(axis=0), distances.std(axis=0))


def unseen_cameras(name: str, samples: Samples, poor: Samples, one_camera: set[int]) -> Iterator[EmbeddingGroups]:
    """Each camera's people, as they are and as a poor camera shows them, under a fit that left them out."""
    for source in sorted(one_camera):
        mean, axes = fit_axes(name, samples.where(samples.sources != source))
        for unseen in (samples.where(samples.real & (samples.sources == source)), poor.where(poor.sources == source)):
            embeddings = l2_normalise((unseen.values - mean) @ axes.T)
            yield [embeddings[unseen.people == person] for person in np.unique(unseen.people)]


def fit_axes(name: str, samples: Samples) -> tuple[Floats, Floats]:
    """The mean, and the mixtures of eigenfaces along which one person's photos agree best."""
    fitted, kept = EIGENSPACE_SIZES[name]
    space = fit_eigenspace(samples.values, fitted)
    weights = space.whiten(samples.values)
    within = SPOILED_SHARE * _within_person(weights, samples.people)
    within += (1 - SPOILED_SHARE) * _within_person(weights[samples.real], samples.people[samples.real])
    variances, mixtures = (part[..., :kept] for part in np.linalg.eigh(within))
    # The total variance is 1 along every mixture, so what is not within people is between them.
    steadiness = np.maximum(1 - variances, 0.02) / (variances + RIDGE)
    # Unsteady mixtures let blur and noise in, so they count for less. But trusting the steadiest,
    # such as sex and age, makes lookalikes, so those all count the same.
    gains = np.minimum(steadiness, steadiness[int(kept * LEVELLED)])
    gains /= np.sqrt((weights[samples.real] @ mixtures).std(axis=0))
    axes = (mixtures * gains).T @ (space.components / np.sqrt(space.variances)[:, None])
    return space.mean, axes.astype(np.float32)


def _within_person(weights: Floats, people: Integers) -> Floats:
    _, owners, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), weights.shape[1]), np.float32)
    np.add.at(sums, owners, weights)
    spread = weights - (sums / counts[:, None].astype(np.float32))[owners]
    return np.asarray(spread.T @ spread / (len(weights) - len(counts)))
