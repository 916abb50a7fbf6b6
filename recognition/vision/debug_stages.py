"""Pictures of the pipeline's stages, for "How it sees you"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.eigenface_renderer import EigenfaceRenderer
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Box, Pixels
from recognition.vision.tracking.tracker import FaceTracker

MOTION_GAIN = 4  # so that a nod is plain to see


@dataclass(frozen=True, eq=False)
class DebugStages:
    motion: Pixels  # the temporal convolution, with zero as mid-grey
    crossings: Pixels
    regions: list[Box]
    normalised: Pixels | None  # of the biggest face
    reconstruction: Pixels | None


def render_debug_stages(
    tracker: FaceTracker, frame: Frame, renderer: EigenfaceRenderer, eigenface_count: int
) -> DebugStages:
    """The stages for the frame that `tracker` has just processed."""
    if (motion := tracker.motion) is None:
        raise ValueError("The tracker has not processed a frame yet.")
    normalised, reconstruction = render_face_stages(
        frame, [track.face for track in tracker.tracks], renderer, eigenface_count
    )
    response = (128 + MOTION_GAIN * motion.response).clip(0, 255).astype(np.uint8)
    return DebugStages(response, motion.crossings, motion.find_regions(), normalised, reconstruction)


def render_face_stages(
    frame: Frame, faces: Sequence[Face], renderer: EigenfaceRenderer, eigenface_count: int
) -> tuple[Pixels, Pixels] | tuple[None, None]:
    """The largest of `faces`, aligned and then reconstructed from at most `eigenface_count` eigenfaces."""
    if not faces:
        return None, None
    patch = renderer.alignment.align_face(frame, max(faces, key=lambda face: face.eye_distance).transform)
    return renderer.render_normalised(patch), renderer.render_reconstruction(
        patch, min(eigenface_count, renderer.eigenface_count)
    )
