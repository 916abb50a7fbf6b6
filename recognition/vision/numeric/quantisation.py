"""A matrix held as bytes. A product with one vector takes as long as reading the matrix does, so
this is several times as fast as floats, and its rounding errors average out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.kernels import kernel


class QuantisedMatrix(NamedTuple):
    rows: NDArray[np.int8]
    scales: Floats  # what one unit of each row is worth

    @classmethod
    def from_floats(cls, matrix: Floats) -> QuantisedMatrix:
        steps = (np.abs(matrix).max(axis=1) / 127 + 1e-12).astype(np.float32)
        return cls(np.rint(matrix / steps[:, None]).astype(np.int8, order="C"), steps)

    @classmethod
    def stack(cls, parts: list[QuantisedMatrix]) -> QuantisedMatrix:
        return cls(np.concatenate([part.rows for part in parts]), np.concatenate([part.scales for part in parts]))

    def take_rows(self, rows: list[int]) -> QuantisedMatrix:
        return QuantisedMatrix(self.rows[rows], self.scales[rows])

    def dot(self, vectors: Floats) -> Floats:
        """Each row's product with a vector, or with each of (count, size) vectors."""
        if vectors.ndim == 1:
            return _products(self.rows, self.scales, vectors)
        return vectors @ self.rows.T.astype(np.float32) * self.scales


@kernel
def _products(rows: NDArray[np.int8], steps: Floats, vector: Floats) -> Floats:
    products = np.empty(len(rows), np.float32)
    last = len(rows) - 1
    for first in range(0, len(rows), 4):  # four rows share each read of the vector
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = np.float32(0)
        for i in range(len(vector)):
            a += np.float32(rows[first, i]) * vector[i]
            b += np.float32(rows[second, i]) * vector[i]
            c += np.float32(rows[third, i]) * vector[i]
            d += np.float32(rows[fourth, i]) * vector[i]
        products[first], products[second], products[third], products[fourth] = a, b, c, d
    return products * steps
