"""Fit the face test, and the same test for each eye and the mouth."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from recognition.model_building.augmentation import add_occlusion, augment_samples, jitter_transform
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_perceptron import fit_classifier
from recognition.model_building.regression import fit_logistic
from recognition.vision.alignment import SimilarityTransform
from recognition.vision.detection.face_classifier import FaceClassifier, SubspaceDistanceModel, compute_distance_terms
from recognition.vision.detection.landmarks import PATCH_ALIGNMENT, LandmarkRegressor, compute_patch_features
from recognition.vision.detection.occlusion import OcclusionClassifier, split_part_features
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.eigenspace import fit_eigenspace
from recognition.vision.numeric.quantisation import QuantisedMatrix

FACE_SPACE_SIZE, FEATURE_SPACE_SIZE = 112, 20
JUDGE_SIZES, EPOCHS = [128, 32], 8
# The pixels of each eye and of the mouth in a patch, and the shares of them that a cover may
# take while the feature is still shown, and must take to hide it.
FEATURE_PIXELS = np.s_[12:22, 9:21], np.s_[12:22, 29:41], np.s_[33:42, 16:34]
SHOWN, HIDDEN = 0.3, 0.6
TEXTURES = 8000  # patches of clutter, as examples of covers with a pattern


def fit_face_classifier(true: Floats, false: Floats, random: Generator, size: int = FACE_SPACE_SIZE) -> FaceClassifier:
    spaces = [fit_eigenspace(patches, size) for patches in (true, false)]
    # Squared weights vary ten times as much as cells do, and one penalty must suit both.
    scale = np.tile(np.append(np.full(size, 0.1), 1), 2).astype(np.float32)
    terms = (np.hstack([each, compute_distance_terms(each, spaces) * scale]) for each in (true, false))
    weights, bias = fit_logistic(next(terms), next(terms), penalty=10)
    weights[-len(scale) :] *= scale
    axes = QuantisedMatrix.from_floats(np.concatenate([space.components for space in spaces]))
    along = np.concatenate([axes.dot(true), axes.dot(false)])
    judge = fit_classifier(along, np.arange(len(along))[:, None] < len(true), JUDGE_SIZES, EPOCHS, random)
    return FaceClassifier(axes, SubspaceDistanceModel.from_weights(spaces, weights, bias), judge)


def fit_occlusion_classifier(
    examples: list[TrainingSample], clutter: list[Pixels], landmark_regressor: LandmarkRegressor, random: Generator
) -> OcclusionClassifier:
    samples = [*_covered_faces(examples * 2, landmark_regressor, random), *_textures(clutter, random)]
    patches, shares = map(np.array, zip(*samples, strict=True))
    tests = (
        fit_face_classifier(part[share < SHOWN], part[share > HIDDEN], random, FEATURE_SPACE_SIZE)
        for part, share in zip(split_part_features(patches), shares.T, strict=True)
    )
    return OcclusionClassifier(*tests)


def _covered_faces(
    examples: list[TrainingSample], landmark_regressor: LandmarkRegressor, random: Generator
) -> Iterator[tuple[Floats, list[float]]]:
    """Patches, each with the covered share of every feature."""
    for face in augment_samples(examples, random, occlusion_probability=0):
        picture, transform = face.grey.astype(np.float32), SimilarityTransform.fit(face.points)
        hidden = PATCH_ALIGNMENT.warp(add_occlusion(picture, transform, random), transform, downscale_level=0)
        patch = landmark_regressor.refine_landmarks(Frame.from_pixels(picture.astype(np.uint8)), transform).patch
        yield patch, [hidden[pixels].mean() for pixels in FEATURE_PIXELS]


def _textures(clutter: list[Pixels], random: Generator) -> Iterator[tuple[Floats, list[float]]]:
    for index in range(TEXTURES):
        frame = Frame.from_pixels(clutter[index % len(clutter)])
        middle = SimilarityTransform(min(frame.width, frame.height) / 8, complex(frame.width, frame.height) / 2)
        yield (
            compute_patch_features(frame, jitter_transform(middle, random, turn=1, scale=0.4, shift=1)),
            [1.0, 1.0, 1.0],
        )
