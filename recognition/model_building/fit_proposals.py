"""Fit the templates that propose windows, and the perceptron that ranks them."""

import cmath
import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_perceptron import fit_classifier
from recognition.model_building.regression import fit_logistic
from recognition.vision.alignment import AlignmentSpec, SimilarityTransform
from recognition.vision.detection import proposals
from recognition.vision.detection.hog import CELL_SIZE, MIRRORED_ORIENTATIONS, ORIENTATION_COUNT, compute_hog_cells
from recognition.vision.detection.proposals import PyramidLevel, get_window_transform, is_duplicate_proposal
from recognition.vision.detection.window_filters import (
    ROLL_ANGLES_DEGREES,
    WINDOW_SIDE_CELLS,
    WINDOW_SIZE,
    WindowFilters,
    find_local_maxima,
    score_windows,
)
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.perceptron import MultilayerPerceptron

MINING_ROUNDS = 3
RANKER_SIZES, EPOCHS = [96, 32], 8
MOST_EACH = 24  # windows from one picture, so that one brick wall does not outvote many rooms
# A template's window with one more cell all round, which its outer cells are normalised against.
_CONTEXT = (WINDOW_SIDE_CELLS + 2) * CELL_SIZE + 2
_TEMPLATE = AlignmentSpec(_CONTEXT, _CONTEXT, proposals.WINDOW_EYE_DISTANCE, (_CONTEXT - 1) / 2)


def build_training_pyramid(frame: Frame) -> Iterator[PyramidLevel]:
    return proposals.build_pyramid(frame, (0, 0, frame.width, frame.height), min_eye_distance=15)


def fit_proposal_stage(
    faces: list[TrainingSample], scenes: list[Pixels], random: Generator
) -> tuple[WindowFilters, MultilayerPerceptron]:
    """Only windows with tilts of 0 and over are cut. The others are their mirror images."""
    positives = np.array(
        [[_tilted_window(face, tilt, random) for face in faces] for tilt in ROLL_ANGLES_DEGREES if tilt >= 0]
    )
    templates = _fit_templates(positives[:, ::2], scenes, random)
    false = [_false_windows(scene, None, templates, random) for scene in scenes[::2]]
    false += [_false_windows(face.grey, SimilarityTransform.fit(face.points), templates, random) for face in faces[::5]]
    windows = np.concatenate([*_with_mirror_images(positives), *false])
    labels = np.arange(len(windows))[:, None] // len(faces) == np.arange(len(ROLL_ANGLES_DEGREES))
    return templates, fit_classifier(windows, labels, RANKER_SIZES, EPOCHS, random)


def _with_mirror_images(rightward: Floats) -> Floats:
    """From windows (tilts of 0 and over, ..., WINDOW_SIZE) to those of every tilt."""
    cells = np.arange(WINDOW_SIZE).reshape(WINDOW_SIDE_CELLS, WINDOW_SIDE_CELLS, ORIENTATION_COUNT)
    mirrored = cells[:, ::-1, MIRRORED_ORIENTATIONS].ravel()
    return np.concatenate([rightward[:0:-1].take(mirrored, axis=-1), rightward])


def _fit_templates(positives: Floats, scenes: list[Pixels], random: Generator) -> WindowFilters:
    negatives = np.zeros((0, WINDOW_SIZE), np.float32)
    # Random weights choose the first negatives, and each round's templates choose the next.
    weights = random.normal(
        0, 1, (len(ROLL_ANGLES_DEGREES), WINDOW_SIDE_CELLS, WINDOW_SIDE_CELLS, ORIENTATION_COUNT)
    ).astype(np.float32)
    templates = WindowFilters(weights, np.zeros(len(ROLL_ANGLES_DEGREES), np.float32))
    for part in range(MINING_ROUNDS + 1):
        mined = [window for scene in scenes[part::15] for window in _hardest_windows(scene, templates)]
        negatives = np.concatenate([negatives, np.array(mined)])
        fits = [fit_logistic(windows, negatives, penalty=10) for windows in positives]
        weights = _with_mirror_images(np.array([weights for weights, _ in fits])).reshape(weights.shape)
        templates = WindowFilters(weights, np.array([bias for _, bias in fits[:0:-1] + fits], np.float32))
    return templates


def _tilted_window(face: TrainingSample, tilt: int, random: Generator) -> Floats:
    """The face as the nearest window of the nearest pyramid level might catch it."""
    transform = SimilarityTransform.fit(face.points)
    error = complex(random.uniform(-0.13, 0.13), -math.radians(tilt + random.uniform(-11, 11)))
    centre = proposals.WINDOW_CENTRE + complex(*random.uniform(-0.16, 0.16, 2))
    window = SimilarityTransform(transform.axis * cmath.exp(error), transform.origin + transform.axis * centre)
    patch = _TEMPLATE.align_face(Frame.from_pixels(face.grey), window)
    return compute_hog_cells(patch)[1:-1, 1:-1].ravel()


def _hardest_windows(scene: Pixels, templates: WindowFilters) -> Iterator[Floats]:
    for level in build_training_pyramid(Frame.from_pixels(scene)):
        scores = score_windows(level.planes, *templates).max(axis=0)
        for index in np.argsort(-scores, axis=None)[: 1 + scores.size // 600]:
            row, column = divmod(index, scores.shape[1])
            if scores[row, column] > -5:
                yield (
                    level.planes[:, row : row + WINDOW_SIDE_CELLS, column : column + WINDOW_SIDE_CELLS]
                    .transpose(1, 2, 0)
                    .flatten()
                )


def _false_windows(
    picture: Pixels, face: SimilarityTransform | None, templates: WindowFilters, random: Generator
) -> Floats:
    """Some of what the templates pass, other than the picture's `face`."""
    false = [
        window
        for level in build_training_pyramid(Frame.from_pixels(picture))
        for (tilt, row, column), window in zip(*find_local_maxima(level.planes, *templates), strict=True)
        if face is None or not is_duplicate_proposal(get_window_transform(level, row, column, tilt), face)
    ]
    return random.permutation(np.array(false, np.float32).reshape(-1, WINDOW_SIZE))[:MOST_EACH].copy()
