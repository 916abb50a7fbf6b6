"""The library's entry point for reading a photo. It imports no Django."""

from typing import IO

from recognition.media.images import read_image
from recognition.vision.frames import Frame


def read_photo(file: IO[bytes]) -> Frame:
    """The photo in a seekable `file`, upright and at the working size. Raises InvalidMediaError."""
    return read_image(file).frame
