"""Eigenfaces as pictures, for people to look at."""

from dataclasses import dataclass

import cv2
import numpy as np

from recognition.vision.alignment import AlignmentSpec, normalise_illumination
from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.eigenspace import Eigenspace


@dataclass(frozen=True, eq=False)
class EigenfaceRenderer:
    alignment: AlignmentSpec
    eigenspace: Eigenspace

    @property
    def eigenface_count(self) -> int:
        return len(self.eigenspace.components)

    def render_mean_face(self) -> Pixels:
        return self._picture(self.eigenspace.mean)

    def render_eigenface(self, index: int) -> Pixels:
        return self._picture(self.eigenspace.components[index])

    def render_reconstruction(self, patch: Pixels, count: int) -> Pixels:
        """A normalised face as the mean plus its first `count` eigenfaces (the paper's Figure 1)."""
        weights = self.eigenspace.project(normalise_illumination(patch))
        return self._picture(self.eigenspace.reconstruct(weights[:count]))

    def render_normalised(self, patch: Pixels) -> Pixels:
        return self._picture(normalise_illumination(patch))

    def _picture(self, vector: Floats) -> Pixels:
        image = vector.reshape(self.alignment.height, self.alignment.width)
        return np.asarray(cv2.normalize(image, image.copy(), 0, 255, cv2.NORM_MINMAX), np.uint8)
