"""The ways in which the two papers spoil a photo, each at several strengths."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from recognition.vision.faces import Face
from recognition.vision.numeric.arrays import Floats

# A float picture, grey or colour; its face; the strength; a source of chance.
Change = Callable[[Floats, Face, float, Generator], Floats]
SMALLEST_SCALED_EYES = 24  # pixels; shrinking stops here, since smaller faces are a stated limit


class Degradation(NamedTuple):
    title: str
    unit: str
    strengths: tuple[float, ...]
    apply: Change


def _brightness(picture: Floats, face: Face, factor: float, random: Generator) -> Floats:
    return picture * factor


def _side_light(picture: Floats, face: Face, loss: float, random: Generator) -> Floats:
    """Light that falls by `loss` from one cheek to the other."""
    across = (np.arange(picture.shape[1]) - face.centre.real) / face.box[2] * random.choice([-1, 1])
    gain = 1 - loss * (across + 0.5).clip(0, 1)
    return np.asarray((picture.swapaxes(1, -1) * gain).swapaxes(1, -1))


def _cover(picture: Floats, face: Face, share: float, random: Generator) -> Floats:
    """A black square somewhere inside the face's box."""
    x, y, width, height = face.box
    side = round((share * width * height) ** 0.5)
    left, top = x + random.integers(width - side + 1), y + random.integers(height - side + 1)
    covered = picture.copy()
    covered[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)] = 0
    return covered


def _warp(picture: Floats, matrix: np.ndarray) -> Floats:
    return np.asarray(cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE))


def _tilt(picture: Floats, face: Face, degrees: float, random: Generator) -> Floats:
    angle = degrees * random.choice([-1, 1])
    return _warp(picture, cv2.getRotationMatrix2D((face.centre.real, face.centre.imag), angle, 1))


def _scale(picture: Floats, face: Face, factor: float, random: Generator) -> Floats:
    """A smaller face sits in a picture of the same size. A larger one makes the picture larger."""
    factor = max(factor, min(SMALLEST_SCALED_EYES / face.eye_distance, 1))
    scaled = cv2.resize(picture, None, None, factor, factor, cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)
    down, across = (max(old - new, 0) // 2 for old, new in zip(picture.shape[:2], scaled.shape[:2], strict=True))
    return np.asarray(cv2.copyMakeBorder(scaled, down, down, across, across, cv2.BORDER_REPLICATE))


def _shift(picture: Floats, face: Face, eye_distances: float, random: Generator) -> Floats:
    shift = eye_distances * face.eye_distance * np.exp(2j * np.pi * random.random())
    return _warp(picture, np.array([[1, 0, shift.real], [0, 1, shift.imag]]))


def _blur(picture: Floats, face: Face, sigma: float, random: Generator) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma)) if sigma else picture


def _noise(picture: Floats, face: Face, sigma: float, random: Generator) -> Floats:
    return picture + sigma * random.standard_normal(picture.shape, np.float32)


DEGRADATIONS = (
    Degradation("Brightness", "Factor", (0.1, 0.25, 0.5, 1, 1.5, 2), _brightness),
    Degradation("Side light", "Light lost on the far cheek", (0, 0.4, 0.6, 0.8, 0.95), _side_light),
    Degradation("Occlusion", "Share of the face covered", (0, 0.1, 0.2, 0.3, 0.4), _cover),
    Degradation("Tilt", "Degrees", (0, 10, 20, 30, 40, 50), _tilt),
    Degradation("Scale", "Factor", (0.5, 0.75, 0.88, 1, 1.5, 3), _scale),
    Degradation("Shift", "Eye distances", (0, 0.1, 0.25, 0.5), _shift),
    Degradation("Blur", "Sigma in pixels", (0, 1, 2, 3, 4), _blur),
    Degradation("Noise", "Sigma in grey levels", (0, 5, 10, 20, 30), _noise),
)
