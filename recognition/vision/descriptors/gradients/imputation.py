"""Covers over a face: finding the plain ones, and making up for what any of them hides."""

import cv2
import numpy as np

from recognition.vision.numeric.arrays import Floats, Pixels
from recognition.vision.numeric.eigenspace import Eigenspace

# For eyes about 30 pixels apart. No skin is of one grey over an area as wide as an eye.
BLANK_AREA, BLANK_WITH_EDGE = np.ones((13, 13), np.uint8), np.ones((19, 19), np.uint8)
MIN_OCCLUDED_FRACTION = 0.02  # of the face; less is not worth filling in
FILLING_ROUNDS = 3


def compute_uniform_mask(patch: Pixels) -> Pixels:
    """1 in and just around any area of a single grey: a plain cover, or light that the camera clipped."""
    spread = cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, BLANK_AREA)
    middles = (spread <= 1).view(np.uint8)
    return np.asarray(cv2.dilate(middles, BLANK_WITH_EDGE)) if cv2.hasNonZero(middles) else middles


def impute_occluded_cells(cells: Floats, hidden: Floats, imputation_pca: Eigenspace) -> Floats:
    """(channels, rows, columns) offsets from the mean face as one vector, with the `hidden` share
    of each cell reconstructed from the rest. A hole's edges would show in every fine eigenface."""
    filled = cells.ravel()
    if hidden.sum() >= MIN_OCCLUDED_FRACTION * hidden.size:
        belief = imputation_pca.variances / (imputation_pca.variances + imputation_pca.variances[-1])
        for _ in range(FILLING_ROUNDS):
            guess = imputation_pca.reconstruct(belief * imputation_pca.project(filled))
            filled = (cells + hidden * guess.reshape(cells.shape)).ravel()
    return filled
