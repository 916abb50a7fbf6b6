"""Calibrate a descriptor by rehearsing galleries and strangers with people whom it has not seen."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from recognition.evaluation.simulation import build_retrained_matcher
from recognition.vision.crops import Crop
from recognition.vision.descriptors.calibration import MAX_SIMULATED_GALLERY_SIZE, ScoreCalibration, fit_impostor_tail
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.onnx import OnnxDescriptor, build_onnx_descriptor
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.matching.policy import DEFAULT_TARGET_FPIR, compute_z_threshold
from recognition.vision.matching.scores import compute_impostor_scores, compute_score_matrix
from recognition.vision.numeric.arrays import Floats
from recognition.vision.pipeline import describe_crop

GALLERY_COUNT = 40  # of each size, for each camera
ENROLLED_PHOTO_COUNT = 5
IMPOSTOR_PROBE_COUNT = 300  # photos for each gallery, so that every camera counts the same
# Cameras differ, so their average must stay well under the rate for the worst to stay near it.
MEAN_TARGET_FPIR = DEFAULT_TARGET_FPIR / 2
MIN_CALIBRATION_PERSON_COUNT = 20  # fewer make too few pairs to see the tail of strangers' scores


EmbeddingGroups = list[Floats]  # each person's vectors


def calibrate_descriptor(descriptor: Descriptor, cameras: list[EmbeddingGroups]) -> ScoreCalibration:
    """The tail is that of the worst camera before retraining. The relief is how much lower the
    strangers of all cameras score after it."""
    tail = max(
        (fit_impostor_tail(compute_impostor_scores(people)) for people in cameras),
        key=lambda each: each.compute_score(3),
    )
    descriptor = replace(descriptor, calibration=tail)
    sizes = (
        np.geomspace(2, min(MAX_SIMULATED_GALLERY_SIZE, *(2 * len(people) // 3 for people in cameras)), 5)
        .round()
        .astype(int)
    )
    random, reliefs = np.random.default_rng(0), []
    for size in sizes.tolist():
        best = [_best_scores(descriptor, people, size, random) for people in cameras * GALLERY_COUNT]
        before, after = (
            tail.compute_score(compute_z_threshold(DEFAULT_TARGET_FPIR, size)),
            np.quantile(best, 1 - MEAN_TARGET_FPIR),
        )
        reliefs.append(np.arctanh(before) - np.arctanh(after))
    per_doubling, first = np.polyfit(np.log2(sizes / 2), reliefs, 1)
    return replace(tail, base_mean_shift=float(first), mean_shift_per_doubling=float(per_doubling))


def _best_scores(descriptor: Descriptor, people: EmbeddingGroups, size: int, random: np.random.Generator) -> Floats:
    order = random.permutation(len(people))
    members = {int(person): people[person][:ENROLLED_PHOTO_COUNT] for person in order[:size]}
    strangers = random.choice(np.concatenate([people[person] for person in order[size:]]), IMPOSTOR_PROBE_COUNT)
    space = build_retrained_matcher(descriptor, members).whitening
    table = compute_score_matrix(space.transform_embeddings(strangers), space.transform_groups(list(members.values())))
    return np.asarray(table.max(axis=1))


def calibrate_onnx_descriptor(onnx: bytes, people: Iterable[list[Crop]], detector: FaceDetector) -> OnnxDescriptor:
    """Any network with that interface, with its threshold learned from photos of many people."""
    raw = build_onnx_descriptor(onnx, ScoreCalibration(0.0, 1.0))
    groups = [np.array([describe_crop(crop, detector, raw) for crop in crops], np.float32) for crops in people if crops]
    if len(groups) < MIN_CALIBRATION_PERSON_COUNT:
        raise ValueError(
            f"Calibration needs photos of at least {MIN_CALIBRATION_PERSON_COUNT} people, and found {len(groups)}."
        )
    return replace(raw, calibration=fit_impostor_tail(compute_impostor_scores(groups)))
