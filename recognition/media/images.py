"""Read photos as people bring them: any common format, upright, at a workable size."""

import os
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO

from recognition.media.errors import InvalidMediaError
from recognition.media.pixels import DecodedPixels, decode_pixels, estimate_decode_bytes, open_image
from recognition.vision.frames import Frame

MAX_FILE_BYTES = 30 * 2**20
# An image that needs more memory than this is decoded under a lock, so that a command's threads cannot multiply it.
MAX_PARALLEL_DECODE_BYTES = 400 * 2**20

_large_decode_lock = threading.Lock()


@dataclass(frozen=True)
class DecodedImage:
    frame: Frame
    width: int  # of the upright original
    height: int

    @classmethod
    def from_pixels(cls, decoded: DecodedPixels) -> DecodedImage:
        return cls(Frame.from_pixels(decoded.pixels), decoded.width, decoded.height)

    @property
    def scale(self) -> float:
        """Pixels of the original for each pixel of the frame."""
        return max(self.width, self.height) / max(self.frame.width, self.frame.height)


def read_image(file: IO[bytes]) -> DecodedImage:
    """Decode the image in a seekable `file`, in this process. Raises InvalidMediaError."""
    check_file_size(file)
    with open_image(file) as image:
        is_large = estimate_decode_bytes(image) > MAX_PARALLEL_DECODE_BYTES
        with _large_decode_lock if is_large else nullcontext():
            decoded = decode_pixels(image)
    return DecodedImage.from_pixels(decoded)


def check_file_size(file: IO[bytes]) -> None:
    """Refuse an empty or oversized file without reading it, and rewind."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if size == 0:
        raise InvalidMediaError("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise InvalidMediaError(f"The photo is larger than {MAX_FILE_BYTES // 2**20} MB.")
