"""The `gradients` descriptor: frontalisation, gradient histograms, and imputation of occluded cells."""

from dataclasses import dataclass

from recognition.vision.descriptors.descriptor import EigenDescriptor
from recognition.vision.descriptors.gradients.cell_statistics import CellStatistics
from recognition.vision.descriptors.gradients.frontalisation import Frontaliser
from recognition.vision.descriptors.gradients.histograms import compute_gradient_features
from recognition.vision.descriptors.gradients.imputation import impute_occluded_cells
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.eigenspace import Eigenspace


@dataclass(frozen=True, eq=False)
class GradientDescriptor(EigenDescriptor):
    name = "gradients"

    frontaliser: Frontaliser
    cell_statistics: CellStatistics
    imputation_pca: Eigenspace  # a few eigenfaces, from which hidden cells are filled in

    def extract_features(self, frame: Frame, face: Face) -> Floats:
        halves = compute_gradient_features(self.frontaliser.frontalise_face(frame, face))
        return impute_occluded_cells(*self.cell_statistics.merge_halves(halves, face.yaw_ratio), self.imputation_pca)
