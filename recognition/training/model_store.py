"""The site's detector and descriptors: which descriptor a name stands for, and which one is active."""

import logging
from dataclasses import dataclass
from functools import lru_cache

from gallery.errors import OperationRejectedError
from recognition.training.models import ActiveModel, OnnxModel
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.onnx import OnnxDescriptor
from recognition.vision.descriptors.registry import DescriptorRegistry
from recognition.vision.detection.detector import FaceDetector

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DescriptorSpec:
    """A descriptor's name and, for `neural`, the checksum of its ONNX model."""

    name: str
    onnx_checksum: str | None = None


@dataclass(frozen=True, eq=False)
class ModelStore:
    """Adds the ONNX models in the database to the registered descriptors."""

    detector: FaceDetector
    descriptors: DescriptorRegistry

    def list_descriptor_names(self) -> list[str]:
        return [*self.descriptors, OnnxDescriptor.name] if OnnxModel.objects.exists() else list(self.descriptors)

    def resolve_descriptor(self, name: str) -> DescriptorSpec:
        if name != OnnxDescriptor.name:
            return DescriptorSpec(name)
        if (onnx_model := get_latest_onnx_model()) is None:
            raise OperationRejectedError("No neural model is installed. Run `facesite add_embedding` first.")
        return DescriptorSpec(name, onnx_model.pk)

    def load_descriptor(self, spec: DescriptorSpec) -> Descriptor:
        if spec.onnx_checksum is not None:
            return _load_onnx_descriptor(spec.onnx_checksum)
        if spec.name not in self.descriptors:
            raise OperationRejectedError(f"The descriptor {spec.name} is not registered.")
        return self.descriptors[spec.name]

    def get_outlier_descriptor(self, descriptor: Descriptor) -> Descriptor:
        """The one that judges whether photos show one person, while `descriptor` is active."""
        return descriptor if descriptor.can_find_outliers else self.descriptors.default

    def get_active_spec(self) -> DescriptorSpec:
        """The site's descriptor, or the default one if that can no longer be loaded."""
        active_model = ActiveModel.load()
        spec = DescriptorSpec(active_model.descriptor, active_model.onnx_model_id)
        try:
            self.load_descriptor(spec)
        except OperationRejectedError as error:
            logger.error("%s Using the default descriptor.", error)
            return DescriptorSpec(self.descriptors.default.name)
        return spec

    def get_active_descriptor(self) -> Descriptor:
        return self.load_descriptor(self.get_active_spec())


def get_latest_onnx_model() -> OnnxModel | None:
    return OnnxModel.objects.defer("descriptor_npz").order_by("installed").last()


@lru_cache(maxsize=2)  # the model in use, and the one that is replacing it
def _load_onnx_descriptor(checksum: str) -> Descriptor:
    try:
        return OnnxDescriptor.from_bytes(bytes(OnnxModel.objects.get(pk=checksum).descriptor_npz))
    except (OnnxModel.DoesNotExist, ValueError) as error:
        raise OperationRejectedError("The stored neural model is damaged. Install it again.") from error
