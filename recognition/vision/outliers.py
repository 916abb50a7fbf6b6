"""Photos that do not belong with a person's others (Au, Legare and Shaikh, section 3.2)."""

import numpy as np

from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.numeric.arrays import Booleans, Floats

MIN_PHOTO_COUNT = 4  # with fewer, nobody can say which is the odd one
RADIUS_SPREADS = 3.0  # how far beyond the others' usual distance the radius lies
# In standard deviations of strangers' scores. A handful of photos gives only a rough spread.
SPREAD_LIMITS = np.array([0.75, 1.08])
# A photo this many standard deviations above a stranger's score is the person's, however unusual.
CLEARLY_ALIKE = 1.5


def find_outliers(descriptor: Descriptor, embeddings: Floats) -> Booleans:
    """Which of one person's photos lie outside the radius that their other photos set.

    Distance is to the nearest other photo, so a whole sitting in other light supports itself.
    """
    outliers = np.zeros(len(embeddings), bool)
    if len(embeddings) < MIN_PHOTO_COUNT:
        return outliers
    weights = embeddings.astype(np.float32)
    cosines = weights @ weights.T
    np.fill_diagonal(cosines, -1)
    distances = 1 - cosines.max(axis=1)
    limits = SPREAD_LIMITS * (descriptor.calibration.compute_score(1) - descriptor.calibration.compute_score(0))
    for index in np.flatnonzero(distances > 1 - descriptor.calibration.compute_score(CLEARLY_ALIKE)):
        others = np.delete(distances, index)
        usual = np.median(others)
        spread = np.clip(1.48 * np.median(np.abs(others - usual)), *limits)
        outliers[index] = distances[index] > usual + RADIUS_SPREADS * spread
    return outliers
