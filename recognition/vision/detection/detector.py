"""The interface between a face detector and the rest of the pipeline."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from recognition.vision.alignment import MEAN_SHAPE, SimilarityTransform
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box

MAX_FACE_COUNT = 400  # in one photo or frame; it bounds the time, at about a millisecond for each face


class FaceDetector(ABC):
    """A detector needs only the two abstract methods. It overrides the others to be faster or more exact."""

    # Eye distances in pixels. A frame may be decoded small enough to shrink a tracked face to the first. The detector
    # finds faces down to the second, so a search for larger ones can shrink the frame by their ratio.
    input_eye_distance: ClassVar[float] = math.inf
    window_eye_distance: ClassVar[float] = 12

    @abstractmethod
    def detect_faces(
        self,
        frame: Frame,
        region: Box,
        min_eye_distance: float,
        known: Sequence[Face] = (),
        *,
        is_exhaustive: bool = True,
    ) -> list[Face]:
        """The faces in `region` that overlap no `known` face, in the frame's pixels.

        With `known`, they number at most MAX_FACE_COUNT.
        Unless `is_exhaustive`, the search may stop early, because a later frame will be searched too.
        """

    @abstractmethod
    def get_part_visibility(self, frame: Frame, face: Face) -> Iterable[bool]:
        """Whether the left eye, the right eye and the mouth are unoccluded, for a `face` from any source.

        A detector with no occlusion test of its own can call that of `load_reference().locator`.
        """

    def track_face(self, frame: Frame, previous: Face, predicted: SimilarityTransform) -> Face | None:
        """The face that was `previous` in the frame before and is expected at `predicted`, or None if it is lost."""
        expected = Face(predicted.to_image(MEAN_SHAPE))
        faces = self.detect_faces(frame, previous.get_search_region(frame), previous.eye_distance / 2)
        return next(filter(expected.overlaps, faces), None)

    def has_appearance_changed(self, face: Face, previous: Face) -> bool:
        """Whether another person may have replaced `previous`. If so, the track is identified again at once."""
        return True

    def confirm_face(self, frame: Frame, face: Face) -> Face | None:
        """`face`, which was detected in a rotated copy of `frame`, or None if `frame` itself does not show it."""
        return face

    def refine_landmarks(self, frame: Frame, face: Face) -> Face:
        """`face` with the landmarks that this detector gives. A stored crop has those of an earlier detector."""
        return face

    def warm_up_kernels(self, frame: Frame, face: Face) -> None:
        """Runs every step on a blank `frame`, so that none is compiled or loaded during a real one."""
        self.detect_faces(frame, (0, 0, frame.width, frame.height), face.eye_distance)
