"""Names for the kinds of array that the pipeline passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
Box = tuple[int, int, int, int]  # x, y, width, height


def l2_normalise(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. A zero vector stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    return np.asarray(vectors / (lengths[..., None] + 1e-12))
