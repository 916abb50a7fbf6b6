"""The interface between a descriptor, which turns a detected face into an embedding, and the rest of the pipeline."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from recognition.vision.descriptors.calibration import ScoreCalibration
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, l2_normalise
from recognition.vision.numeric.quantisation import QuantisedMatrix


@dataclass(frozen=True, eq=False)
class Descriptor(ABC):
    name: ClassVar[str]
    # Whether an embedding takes well under a millisecond, so that it may be computed on an event loop.
    can_run_inline: ClassVar[bool] = False
    can_find_outliers: ClassVar[bool] = True  # if not, the default descriptor judges whether photos show one person
    # Pixels. A frame may be decoded small enough to shrink a face to this, which also suffices for the quality gate.
    input_eye_distance: ClassVar[float] = 32
    recognition_interval_seconds: ClassVar[float] = 0.1  # seconds between a camera's looks at a new face
    attenuates_shared_variance: ClassVar[bool] = True  # whether retraining takes out what the gallery's people share
    min_effective_gallery_size: ClassVar[int] = 1  # a smaller gallery gets the threshold for this many

    fingerprint: str  # vectors can be compared only if their descriptors share it
    calibration: ScoreCalibration

    @property
    @abstractmethod
    def embedding_size(self) -> int:
        """The length of a vector."""

    @abstractmethod
    def describe(self, frame: Frame, face: Face) -> Floats:
        """A vector of unit length."""

    @cached_property
    def space(self) -> WhiteningTransform:
        """The space to match in before any retraining."""
        return WhiteningTransform.build_identity(self.embedding_size)


@dataclass(frozen=True, eq=False)
class EigenDescriptor(Descriptor):
    """A measurement of the normalised face, projected on eigenfaces and whitened."""

    can_run_inline = True

    mean: Floats  # (d,)
    axes: QuantisedMatrix  # (size, d): scaled mixtures of eigenfaces, those that tell people apart best first

    @property
    def embedding_size(self) -> int:
        return len(self.axes.rows)

    @abstractmethod
    def extract_features(self, frame: Frame, face: Face) -> Floats:
        """The d values that the eigenfaces are made of."""

    def describe(self, frame: Frame, face: Face) -> Floats:
        return l2_normalise(self.axes.dot(self.extract_features(frame, face) - self.mean))
