"""Learn how to bend a face so that photos of one person line up.

Optical flow shows how two such photos are still out of line. That is regressed on the difference between their pose
clues, so no pose is ever labelled, and what sets people apart is left alone.
"""

from collections import defaultdict

import cv2
import numpy as np
from numpy.random import Generator

from recognition.model_building.datasets import TrainingSample
from recognition.parallel import map_in_threads
from recognition.vision.alignment import MEAN_SHAPE
from recognition.vision.descriptors.gradients.frontalisation import (
    SHIFT_GRID,
    Frontaliser,
    compute_pose_features,
    warp_to_frontal,
)
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, Integers, Pixels
from recognition.vision.numeric.eigenspace import fit_eigenspace
from recognition.vision.numeric.quantisation import QuantisedMatrix
from recognition.vision.threads import limit_blas_threads

EIGENFEATURES, RIDGE = 400, 0.3
ROUNDS = 4  # flow is only right over short distances, so it is measured again after each fit
OVERSHOOT = 1.5  # flow between unlike photos falls short
LONGEST_FLOW = 8  # pixels; more is a mismatch


@limit_blas_threads()
def fit_frontaliser(examples: list[TrainingSample], random: Generator) -> Frontaliser:
    photos, pairs = _pairs(examples, random)
    faces = [(Frame.from_pixels(each.grey), Face(each.points)) for each in photos]
    clues = np.array([compute_pose_features(*face) for face in faces])
    usual, projection = clues.mean(axis=0), _projection(clues)
    differences = (clues[pairs[:, 1]] - clues[pairs[:, 0]]) @ projection
    penalised = differences.T @ differences + RIDGE * len(pairs) * np.eye(projection.shape[1], dtype=np.float32)
    matrix = np.zeros((len(usual), 2 * SHIFT_GRID[0] * SHIFT_GRID[1]), np.float32)
    for _ in range(ROUNDS):
        shifts = (clues - usual) @ matrix
        pictures = [_even_out(warp_to_frontal(*face, shift)) for face, shift in zip(faces, shifts, strict=True)]
        flows = np.array(list(map_in_threads(_flow, [(pictures[one], pictures[other]) for one, other in pairs])))
        wanted = shifts[pairs[:, 1]] - shifts[pairs[:, 0]] + OVERSHOOT * flows
        matrix = projection @ np.linalg.solve(penalised, differences.T @ wanted)
    return Frontaliser(usual, QuantisedMatrix.from_floats(matrix.T))


def _pairs(examples: list[TrainingSample], random: Generator) -> tuple[list[TrainingSample], Integers]:
    """The photos of people who have several, each followed by its mirror image, and two partners for each."""
    albums = defaultdict(list)
    for each in examples:
        albums[each.person].append(each)
    photos, pairs = list[TrainingSample](), []
    for album in (album for album in albums.values() if len(album) > 1):
        rows = len(photos) + np.arange(2 * len(album))
        for each in album:
            photos += each, each.mirror_horizontally()
        pairs += [(row, other) for row in rows for other in random.choice(rows[rows // 2 != row // 2], 2, False)]
    return photos, np.array(pairs)


def _projection(clues: Floats) -> Floats:
    """(clues, weights): keeps the landmarks' offsets, and takes the cells to their eigen-weights."""
    offsets = 2 * len(MEAN_SHAPE)
    space = fit_eigenspace(clues[:, offsets:], EIGENFEATURES)
    projection = np.eye(clues.shape[1], offsets + len(space.components), dtype=np.float32)
    projection[offsets:, offsets:] = space.components.T / np.sqrt(space.variances[:8].mean())
    return projection


def _even_out(picture: Pixels) -> Pixels:
    """The detail at an even contrast, since flow takes a change of light for movement."""
    roots = np.sqrt(picture, dtype=np.float32)
    detail = cv2.GaussianBlur(roots, (5, 5), 1) - cv2.blur(roots, (19, 19))
    contrast = np.sqrt(cv2.blur(detail * detail, (31, 31)).clip(0))
    return np.asarray((128 + 50 * detail / (contrast + 0.3 * contrast.mean() + 1e-6)).clip(0, 255), np.uint8)


def _flow(pair: tuple[Pixels, Pixels]) -> Floats:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setPatchStride(4)
    finder.setVariationalRefinementIterations(15)  # a smooth flow holds pose, and a rough one identity
    flow = finder.calc(*pair, np.empty(0)).clip(-LONGEST_FLOW, LONGEST_FLOW)
    return np.asarray(cv2.resize(flow, SHIFT_GRID, interpolation=cv2.INTER_AREA), np.float32).ravel()
