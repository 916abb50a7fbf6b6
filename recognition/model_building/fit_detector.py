"""Fit face location: its candidates, its cascade, and the face test on what those two offer."""

from collections.abc import Callable, Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.random import Generator

from recognition.model_building.augmentation import jitter_transform
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_face_classifier import fit_face_classifier, fit_occlusion_classifier
from recognition.model_building.fit_landmarks import add_augmented_copies, fit_landmark_regressor
from recognition.model_building.fit_proposals import build_training_pyramid, fit_proposal_stage
from recognition.vision.alignment import SimilarityTransform
from recognition.vision.detection.cascade import MAX_CONSECUTIVE_REJECTIONS, CascadeDetector
from recognition.vision.detection.landmarks import LandmarkEstimate, LandmarkRegressor
from recognition.vision.detection.proposals import generate_proposals
from recognition.vision.detection.window_filters import WindowFilters
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.perceptron import MultilayerPerceptron

SPOILED_COPIES = 3


def fit_detector(
    examples: list[TrainingSample], clutter: list[Pixels], random: Generator, on_progress: Callable[[], object]
) -> CascadeDetector:
    """Calls `advance` after each of its three parts."""
    faces = list(add_augmented_copies(examples, SPOILED_COPIES, random))
    scenes = list(_scenes_without_faces(clutter, faces, random))
    templates, ranker = fit_proposal_stage(faces, scenes, random)
    on_progress()
    landmark_regressor = fit_landmark_regressor(examples, faces, random)
    on_progress()
    false = np.array(
        [
            *_clutter_patches(scenes, templates, ranker, landmark_regressor),
            *_slipped_patches(faces, landmark_regressor, random),
        ]
    )
    face_test = fit_face_classifier(_aligned_patches(faces, landmark_regressor, random), false, random)
    eigenfeatures = fit_occlusion_classifier(examples, clutter, landmark_regressor, random)
    on_progress()
    return CascadeDetector(templates, ranker, landmark_regressor, face_test, eigenfeatures)


def _scenes_without_faces(clutter: list[Pixels], faces: list[TrainingSample], random: Generator) -> Iterator[Pixels]:
    for picture in clutter:
        yield picture
        for view in range(1, 8):  # every other way to turn and flip it
            turned, zoom = np.rot90(picture, view)[:, :: 1 if view < 4 else -1], random.uniform(0.7, 1.5)
            yield (cv2.resize(turned, None, None, zoom, zoom, cv2.INTER_AREA) * random.uniform(0.3, 1)).astype(np.uint8)
    # Upside down, a portrait has all the texture of a face, and hair, collars and covers too.
    for index in random.permutation(len(faces))[: len(faces) // 6]:
        yield np.ascontiguousarray(faces[index].grey[::-1])


def _align(frame: Frame, transform: SimilarityTransform, landmark_regressor: LandmarkRegressor) -> LandmarkEstimate:
    return landmark_regressor.refine_landmarks(
        frame, SimilarityTransform.fit(landmark_regressor.estimate_coarse_landmarks(frame, transform).points)
    )


def _from_afar(
    faces: list[TrainingSample],
    error: tuple[float, float, float],
    landmark_regressor: LandmarkRegressor,
    random: Generator,
) -> Iterator[tuple[Floats, float]]:
    """Each face's patch when aligned from a start that is off by `error`, and how far off it still is."""
    for face in faces:
        estimate = _align(
            Frame.from_pixels(face.grey),
            jitter_transform(SimilarityTransform.fit(face.points), random, *error),
            landmark_regressor,
        )
        yield estimate.patch, float(np.abs(estimate.points - face.points).mean()) / Face(face.points).eye_distance


def _aligned_patches(faces: list[TrainingSample], landmark_regressor: LandmarkRegressor, random: Generator) -> Floats:
    return np.array(
        [patch for patch, miss in _from_afar(faces, (0.12, 0.1, 0.12), landmark_regressor, random) if miss < 0.15]
    )


def _slipped_patches(
    faces: list[TrainingSample], landmark_regressor: LandmarkRegressor, random: Generator
) -> Iterator[Floats]:
    return (patch for patch, miss in _from_afar(faces[::2], (0.5, 0.35, 0.5), landmark_regressor, random) if miss > 0.4)


def _clutter_patches(
    scenes: list[Pixels], templates: WindowFilters, ranker: MultilayerPerceptron, landmark_regressor: LandmarkRegressor
) -> Iterator[Floats]:
    for frame in map(Frame.from_pixels, scenes):
        for candidate in islice(
            generate_proposals(build_training_pyramid(frame), templates, ranker), 2 * MAX_CONSECUTIVE_REJECTIONS
        ):
            yield _align(frame, candidate.transform, landmark_regressor).patch
