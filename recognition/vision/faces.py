"""A located face."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recognition.vision.alignment import Points, SimilarityTransform
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box, Floats

# Brow to chin and cheek to cheek, in face units.
BOX_CENTRE, BOX_WIDTH, BOX_HEIGHT = 0.35j, 2.2, 2.8
# The nose tip is this far off the midline, in face units, when the head is turned about 45 degrees.
FULL_YAW_OFFSET = 0.33


@dataclass(frozen=True, eq=False)
class Face:
    """`points` are the eyes, nose tip and mouth corners, as x + iy in the picture's pixels."""

    points: Points
    log_odds: float = math.inf  # that this is a face at all

    @classmethod
    def from_landmarks(cls, landmarks: Floats) -> Face:
        return cls(np.asarray(landmarks, np.float64) @ np.array([1, 1j]))

    @cached_property
    def transform(self) -> SimilarityTransform:
        return SimilarityTransform.fit(self.points)

    @property
    def detection_score(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds))

    @property
    def landmarks(self) -> Floats:
        """The points as a (5, 2) array of x and y."""
        return self.points.view(np.float64).reshape(5, 2)

    @property
    def eye_distance(self) -> float:
        """The size of the face in pixels, judged from all its landmarks."""
        return abs(self.transform.axis)

    @property
    def centre(self) -> complex:
        return self.transform.origin + self.transform.axis * BOX_CENTRE

    @property
    def roll_degrees(self) -> float:
        """Degrees clockwise from upright."""
        return math.degrees(cmath.phase(self.transform.axis))

    @property
    def yaw_ratio(self) -> float:
        """0 when frontal, and about 1 when turned half-way to the picture's right."""
        return float(((self.points[2] - self.transform.origin) / self.transform.axis).real) / FULL_YAW_OFFSET

    @property
    def box(self) -> Box:
        width, height = BOX_WIDTH * self.eye_distance, BOX_HEIGHT * self.eye_distance
        if abs(self.transform.axis.imag) > abs(self.transform.axis.real):  # the face is rolled by about 90 degrees
            width, height = height, width
        corner = self.centre - complex(width, height) / 2
        return round(corner.real), round(corner.imag), round(width), round(height)

    @property
    def body_boxes(self) -> tuple[Box, Box]:
        """Roughly where this person's head, and their trunk and arms, are."""
        x, y, size = round(self.centre.real), round(self.centre.imag), round(self.eye_distance)
        return (x - 2 * size, y - 3 * size, 4 * size, 5 * size), (x - 6 * size, y + size, 12 * size, 14 * size)

    def scale_by(self, factor: float) -> Face:
        return replace(self, points=self.points * factor)

    def get_search_region(self, frame: Frame) -> Box:
        """The part of the frame in which this face may be a moment later."""
        x, y, reach = self.centre.real, self.centre.imag, 3 * self.eye_distance
        left, top = max(int(x - reach), 0), max(int(y - reach), 0)
        return left, top, min(int(x + reach), frame.width) - left, min(int(y + reach), frame.height) - top

    def overlaps(self, other: Face) -> bool:
        """Whether the two lie too close together to be different heads."""
        return abs(self.centre - other.centre) < 1.2 * max(self.eye_distance, other.eye_distance)

    def contains(self, transform: SimilarityTransform) -> bool:
        """Whether a window at `pose` shows only this face, or a part of it."""
        apart = abs(transform.origin + transform.axis * BOX_CENTRE - self.centre)
        return apart < 1.2 * self.eye_distance
