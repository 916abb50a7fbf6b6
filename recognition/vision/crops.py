"""The stored form of a face: enough to derive everything again, and nothing of the room."""

from dataclasses import dataclass

import numpy as np
import simplejpeg

from recognition.vision.alignment import AlignmentSpec
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats

# The whole head, at more than twice the detail that any descriptor reads today.
CROP_ALIGNMENT = AlignmentSpec(256, 256, eye_distance=72, eye_row=116)
JPEG_QUALITY = 92


@dataclass(frozen=True, eq=False)
class Crop:
    jpeg: bytes
    landmarks: Floats  # (5, 2), in the crop's pixels
    eye_distance: float  # in the picture that it was cut from


def cut_crop(frame: Frame, face: Face) -> Crop:
    patch = np.atleast_3d(CROP_ALIGNMENT.align_face_in_colour(frame, face.transform))
    colours = "RGB" if patch.shape[2] == 3 else "GRAY"
    jpeg = simplejpeg.encode_jpeg(patch, JPEG_QUALITY, colours, "420")
    points = CROP_ALIGNMENT.transform.to_image(face.transform.to_face(face.points))
    return Crop(jpeg, Face(points).landmarks, face.eye_distance)
