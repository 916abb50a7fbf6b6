"""Scale, rotation and lighting normalisation (Cendrillon and Lovell, section 4.3).

Points are complex numbers, x + iy, so a similarity transform is one multiply and one add.
"Face units" have their origin between the eyes, and the eyes one unit apart.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.vision.frames import Frame, downscale_by_two
from recognition.vision.numeric.arrays import Floats, Pixels, l2_normalise

Points = NDArray[np.complex128]

# Eyes, nose tip and mouth corners of the mean face, each pair from the picture's left to right.
MEAN_SHAPE: Points = np.array([-0.5, 0.5, 0.55j, -0.42 + 1.02j, 0.42 + 1.02j])
_LEAST_SQUARES = np.linalg.pinv(np.stack([MEAN_SHAPE, np.ones(5)], axis=1))
# Bilinear sampling starts to alias when it steps over more source pixels than this.
MAX_SAMPLING_STEP = 1.5
HALF_PIXEL = 0.5 + 0.5j  # a picture is scaled about its corner, and points are pixel centres


class SimilarityTransform(NamedTuple):
    """Takes a point z in face units to `axis * z + origin` in the picture."""

    axis: complex
    origin: complex

    @classmethod
    def fit(cls, points: Points) -> SimilarityTransform:
        """The pose that lays the mean shape closest to five landmarks."""
        return cls(*_LEAST_SQUARES.dot(points).tolist())

    def to_image(self, points: Points) -> Points:
        return points * self.axis + self.origin

    def to_face(self, points: Points) -> Points:
        return (points - self.origin) / self.axis


class AlignmentSpec(NamedTuple):
    """An upright patch, with the face in the middle from left to right."""

    width: int
    height: int
    eye_distance: float
    eye_row: float

    @property
    def transform(self) -> SimilarityTransform:
        """Where a normalised face lies in the patch."""
        return SimilarityTransform(self.eye_distance, complex((self.width - 1) / 2, self.eye_row))

    def get_downscale_level(self, transform: SimilarityTransform) -> int:
        """How often the picture must be halved before it can be sampled without aliasing."""
        return compute_downscale_level(abs(transform.axis), self.eye_distance)

    def align_face(self, frame: Frame, transform: SimilarityTransform) -> Pixels:
        """The grey face at `pose`, with its scale and rotation taken out."""
        downscale_level = self.get_downscale_level(transform)
        return self.warp(frame.get_downscaled(downscale_level), transform, downscale_level)

    def align_face_in_colour(self, frame: Frame, transform: SimilarityTransform) -> Pixels:
        """Like `cut`, in RGB if the frame has it."""
        pixels, downscale_level = frame.pixels, self.get_downscale_level(transform)
        for _ in range(downscale_level):
            pixels = downscale_by_two(pixels)
        return self.warp(pixels, transform, downscale_level)

    def warp(self, pixels: Pixels, transform: SimilarityTransform, downscale_level: int) -> Pixels:
        """Like `cut`, from grey or colour pixels that have already been halved."""
        shrink = 0.5**downscale_level
        step = transform.axis / self.eye_distance
        corner = transform.origin - step * complex((self.width - 1) / 2, self.eye_row)
        corner = (corner + HALF_PIXEL) * shrink - HALF_PIXEL
        step *= shrink
        matrix = np.array(((step.real, -step.imag, corner.real), (step.imag, step.real, corner.imag)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.width, self.height)
        patch = cv2.warpAffine(pixels, matrix, size, None, flags, cv2.BORDER_REPLICATE)
        return np.asarray(patch, np.uint8)


def compute_downscale_level(eye_distance: float, output_eye_distance: float) -> int:
    """How often an image must be halved before a face can be sampled at `output_eye_distance` without aliasing."""
    step = eye_distance / output_eye_distance
    return math.ceil(math.log2(step / MAX_SAMPLING_STEP)) if step > MAX_SAMPLING_STEP else 0


def normalise_illumination(patch: Pixels) -> Floats:
    """The patch as a vector of zero mean and unit length, as the paper has it."""
    values = patch.astype(np.float32).ravel()
    return l2_normalise(values - values.mean())
