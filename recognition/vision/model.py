"""Everything that was learned from the representative set of faces."""

from dataclasses import dataclass

from recognition.vision.descriptors.gradients.descriptor import GradientDescriptor
from recognition.vision.descriptors.pixels import PIXEL_ALIGNMENT, PixelDescriptor
from recognition.vision.descriptors.registry import DescriptorRegistry
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.eigenface_renderer import EigenfaceRenderer
from recognition.vision.numeric.eigenspace import Eigenspace


@dataclass(frozen=True, eq=False)
class PretrainedModel:
    locator: FaceDetector
    gradients: GradientDescriptor
    pixels: PixelDescriptor
    eigenfaces: Eigenspace  # of the `pixels` measurement

    @property
    def descriptors(self) -> DescriptorRegistry:
        """A new registry of the shipped descriptors."""
        return DescriptorRegistry(self.gradients, self.pixels)

    @property
    def eigenface_renderer(self) -> EigenfaceRenderer:
        return EigenfaceRenderer(PIXEL_ALIGNMENT, self.eigenfaces)
