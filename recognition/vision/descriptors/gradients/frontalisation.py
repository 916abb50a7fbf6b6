"""Pose normalisation: bend a face's picture toward a level, frontal head.

A similarity takes out scale and tilt, but a head that is turned or tipped still shows its parts in other places.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.vision.alignment import HALF_PIXEL, MEAN_SHAPE, AlignmentSpec, Points
from recognition.vision.detection.landmarks import compute_patch_features
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.quantisation import QuantisedMatrix

FRONTAL_ALIGNMENT = AlignmentSpec(80, 110, eye_distance=32, eye_row=47)
SHIFT_GRID = (10, 14)  # across and down: the places at which the learned shifts are given
# Why landmarks lie off the mean shape, as variances: each for itself, within this radius in face units,
OWN, OWN_RADIUS = 1.0, 0.35
# because the head is foreshortened, because it is turned or tipped, or because they were misread.
FORESHORTENED, TURNED, MISREAD = 1.0, 20.0, 0.5
FREE = 1e4  # position, scale and tilt can be anything
SHAPE_WEIGHT = 20  # makes the landmarks' offsets about as large as the cells' leading eigen-weights


def compute_head_depth(places: Points) -> Floats:
    """How far a plain head stands out at each place, in face units."""
    x, y = np.abs(places.real), places.imag

    def bump(across: float, down: float, width: float, height: float) -> Floats:
        return np.asarray(np.exp(-(((x - across) / width) ** 2) - ((y - down) / height) ** 2))

    skull = 1.2 * np.sqrt(np.maximum(1 - (x / 1.25) ** 2 - ((y - 0.2) / 1.9) ** 2, 0) + 0.02)
    nose = 0.26 * bump(0, 0.52, 0.2, 0.2) + 0.14 * bump(0, 0.2, 0.13, 0.3)
    return np.asarray(skull + nose + 0.07 * bump(0, 1.02, 0.4, 0.16) - 0.15 * bump(0.46, 0, 0.3, 0.2))


def compute_pose_features(frame: Frame, face: Face) -> Floats:
    """What the head's pose is read from: the landmarks' offsets from the mean shape, then the face's cells."""
    offsets = SHAPE_WEIGHT * (face.transform.to_face(face.points) - MEAN_SHAPE)
    return np.concatenate([offsets.view(np.float64), compute_patch_features(frame, face.transform)], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Frontaliser:
    """Five landmarks say little of the brow, cheeks and chin, so a learned map shifts those further."""

    mean_pose_features: Floats
    shifts: QuantisedMatrix  # (2 * places of the GRID, clues), in the normalised face's pixels

    def frontalise_face(self, frame: Frame, face: Face) -> Pixels:
        return warp_to_frontal(
            frame, face, self.shifts.dot(compute_pose_features(frame, face) - self.mean_pose_features)
        )


def warp_to_frontal(frame: Frame, face: Face, shifts: Floats) -> Pixels:
    """The normalised face, with its landmarks drawn to the mean shape's and then `shifts` applied."""
    downscale_level, size = (
        FRONTAL_ALIGNMENT.get_downscale_level(face.transform),
        (FRONTAL_ALIGNMENT.width, FRONTAL_ALIGNMENT.height),
    )
    points = (face.points + HALF_PIXEL) / 2**downscale_level - HALF_PIXEL
    step = face.transform.axis / FRONTAL_ALIGNMENT.eye_distance / 2**downscale_level
    sources = cv2.resize((shifts.view(np.complex64) * step).view(np.float32).reshape(*SHIFT_GRID[::-1], 2), size)
    sources += _landmark_blends().dot(points.astype(np.complex64)).view(np.float32).reshape(sources.shape)
    return np.asarray(
        cv2.remap(frame.get_downscaled(downscale_level), sources, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )


@cache
def _landmark_blends() -> NDArray[np.complex64]:
    """(pixels, 5): where each pixel most likely lies, as a blend of the landmarks. This is a Gaussian
    process's mean, so a nose that is off to one side moves all that stands out as far as it does."""

    def covariance(places: Points) -> Points:
        own = np.exp(-(np.abs(places[:, None] - MEAN_SHAPE) ** 2) / (2 * OWN_RADIUS**2))
        turned = np.outer(compute_head_depth(places), compute_head_depth(MEAN_SHAPE))
        foreshortened, similar = np.outer(places.conj(), MEAN_SHAPE), 1 + np.outer(places, MEAN_SHAPE.conj())
        return np.asarray(OWN * own + TURNED * turned + FORESHORTENED * foreshortened + FREE * similar)

    rows, columns = np.indices((FRONTAL_ALIGNMENT.height, FRONTAL_ALIGNMENT.width)).reshape(2, -1)
    places = FRONTAL_ALIGNMENT.transform.to_face(columns + 1j * rows)
    blends = covariance(places) @ np.linalg.inv(covariance(MEAN_SHAPE) + MISREAD * np.eye(5))
    return np.asfortranarray(blends, np.complex64)
