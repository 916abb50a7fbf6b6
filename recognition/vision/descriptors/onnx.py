"""The optional `neural` descriptor: an ONNX network with SFace's interface, run by OpenCV."""

from dataclasses import dataclass, replace
from functools import cached_property
from queue import Empty, SimpleQueue

import cv2
import numpy as np

from recognition.vision.alignment import MEAN_SHAPE, AlignmentSpec
from recognition.vision.descriptors.calibration import STANDARD_NORMAL, ScoreCalibration
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, l2_normalise
from recognition.vision.serialisation import NpzFormat, compute_fingerprint

# Where the ArcFace alignment, which these networks are trained on, puts our mean face.
ARCFACE_ALIGNMENT = AlignmentSpec(112, 112, eye_distance=38, eye_row=52.3)
SFACE_THRESHOLD = 0.363  # the published one-to-one cosine


@dataclass(frozen=True, eq=False)
class OnnxDescriptor(Descriptor):
    name = "neural"
    recognition_interval_seconds = 0.25

    # A network has learned to ignore the camera. Taking out what people share would only make
    # the faces that are rare in a gallery look alike.
    attenuates_shared_variance = False
    # Its calibration photos are usually more varied than the people of one club, who score higher.
    min_effective_gallery_size = 100

    onnx: bytes
    output_size: int

    @property
    def embedding_size(self) -> int:
        return self.output_size

    @cached_property
    def _idle_networks(self) -> SimpleQueue[cv2.dnn.Net]:
        """An OpenCV network holds its input, so each thread borrows one to itself."""
        return SimpleQueue()

    def describe(self, frame: Frame, face: Face) -> Floats:
        try:
            network = self._idle_networks.get_nowait()
        except Empty:
            network = cv2.dnn.readNetFromONNX(np.frombuffer(self.onnx, np.uint8))
        patch = np.atleast_3d(ARCFACE_ALIGNMENT.align_face_in_colour(frame, face.transform))
        planes = np.broadcast_to(patch.transpose(2, 0, 1), (1, 3, ARCFACE_ALIGNMENT.height, ARCFACE_ALIGNMENT.width))
        network.setInput(np.ascontiguousarray(planes, np.float32))
        embedding = l2_normalise(np.asarray(network.forward(), np.float32).ravel())
        self._idle_networks.put(network)
        return embedding

    def to_bytes(self) -> bytes:
        return ONNX_FORMAT.serialise(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> OnnxDescriptor:
        return ONNX_FORMAT.deserialise(data)


ONNX_FORMAT = NpzFormat(
    OnnxDescriptor,
    version=2,
    keys={
        OnnxDescriptor: {
            "fingerprint": "fingerprint",
            "calibration": "calibration",
            "onnx": "onnx",
            "output_size": "output_size",
        },
        ScoreCalibration: {
            "impostor_mean": "impostor_mean",
            "impostor_std": "impostor_std",
            "base_mean_shift": "base_mean_shift",
            "mean_shift_per_doubling": "mean_shift_per_doubling",
        },
    },
)


def build_sface_descriptor(onnx: bytes) -> OnnxDescriptor:
    """SFace, calibrated from its published threshold.

    That threshold is taken to pass 1 pair of photos in 1,000.
    """
    return build_onnx_descriptor(
        onnx,
        ScoreCalibration(
            impostor_mean=0.0, impostor_std=float(np.arctanh(SFACE_THRESHOLD)) / -STANDARD_NORMAL.inv_cdf(0.001)
        ),
    )


def build_onnx_descriptor(onnx: bytes, calibration: ScoreCalibration) -> OnnxDescriptor:
    descriptor = OnnxDescriptor(compute_fingerprint(onnx), calibration, onnx, output_size=0)
    ramp = Frame.from_pixels(np.tile(np.arange(112, dtype=np.uint8), (112, 1)))
    try:
        embedding = descriptor.describe(ramp, Face(ARCFACE_ALIGNMENT.transform.to_image(MEAN_SHAPE)))
    except cv2.error as error:
        raise ValueError("That is not an ONNX model that takes one 112x112 RGB picture.") from error
    if not 32 <= len(embedding) <= 2048 or not np.isfinite(embedding).all():
        raise ValueError("That model does not give a face embedding: one vector of 32 to 2,048 numbers.")
    return replace(descriptor, output_size=len(embedding))
