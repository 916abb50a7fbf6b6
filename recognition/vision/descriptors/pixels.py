"""The `pixels` descriptor: classic eigenfaces."""

from dataclasses import dataclass

from recognition.vision.alignment import AlignmentSpec, normalise_illumination
from recognition.vision.descriptors.descriptor import EigenDescriptor
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats

PIXEL_ALIGNMENT = AlignmentSpec(48, 60, eye_distance=18, eye_row=26)


@dataclass(frozen=True, eq=False)
class PixelDescriptor(EigenDescriptor):
    """The papers' own: grey values of zero mean and unit length."""

    name = "pixels"
    can_find_outliers = False  # it finds 3 in 100 good photos unlike their person

    def extract_features(self, frame: Frame, face: Face) -> Floats:
        return normalise_illumination(PIXEL_ALIGNMENT.align_face(frame, face.transform))
