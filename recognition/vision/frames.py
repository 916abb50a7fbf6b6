"""One picture, with the smaller copies that the pipeline's steps share."""

from collections.abc import Callable
from functools import cached_property, partial

import cv2
import numpy as np
import simplejpeg

from recognition.vision.numeric.arrays import Pixels

MAX_LONG_SIDE_PIXELS, MAX_SHORT_SIDE_PIXELS = 3840, 2160
# The decoder shrinks in eighths, and only from this size up does each eighth give another size.
MAX_DECODE_DOWNSCALE_LEVEL, MIN_SCALED_DECODE_PIXELS = 3, 16


class InvalidFrameError(ValueError):
    """The bytes are not a frame that we accept. The message is fit to show to a user."""


class Frame:
    """A picture. Colour and fine detail are decoded only when asked for, since most frames need neither."""

    def __init__(self, width: int, height: int, grey: Callable[[], Pixels], colour: Callable[[], Pixels]) -> None:
        self.width, self.height = width, height
        self._grey, self._colour = grey, colour
        self._grey_by_level: dict[int, Pixels] = {}

    @classmethod
    def from_pixels(cls, pixels: Pixels) -> Frame:
        """Wrap a uint8 array: (height, width) grey or (height, width, 3) RGB."""
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((), (3,)) or pixels.ndim < 2:
            raise InvalidFrameError("A picture must be a uint8 array, either grey or RGB.")
        if not pixels.size:
            raise InvalidFrameError("The picture is empty.")
        pixels = np.ascontiguousarray(pixels)
        grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return cls(grey.shape[1], grey.shape[0], lambda: np.asarray(grey, np.uint8), lambda: pixels)

    @classmethod
    def from_jpeg(cls, data: bytes, downscale_level: int = 0) -> Frame:
        """Decode a camera's frame, refusing an oversized one from its header alone.

        With `halvings`, it is decoded that much smaller, which is faster unless more detail is asked for after all.
        """
        if not data:
            raise InvalidFrameError("The frame is empty.")
        try:
            height, width, _, _ = simplejpeg.decode_jpeg_header(data)
            fits = max(height, width) <= MAX_LONG_SIDE_PIXELS and min(height, width) <= MAX_SHORT_SIDE_PIXELS
            downscale_level = (
                min(downscale_level, MAX_DECODE_DOWNSCALE_LEVEL)
                if min(height, width) >= MIN_SCALED_DECODE_PIXELS
                else 0
            )
            small = _decode_grey(data, width, height, downscale_level) if fits else None
        except (ValueError, KeyError) as error:  # KeyError: a subsampling that it has no name for
            raise InvalidFrameError("The frame is not a whole JPEG picture.") from error
        if small is None:
            limit = f"{MAX_LONG_SIDE_PIXELS}x{MAX_SHORT_SIDE_PIXELS}"
            raise InvalidFrameError(f"The frame is {width}x{height} pixels; the limit is {limit}.")
        grey = partial(_decode_grey, data, width, height, 0)
        frame = cls(width, height, grey, partial(simplejpeg.decode_jpeg, data, "RGB", strict=False))
        frame._grey_by_level[downscale_level] = small
        return frame

    @property
    def grey(self) -> Pixels:
        return self.get_downscaled(0)

    @cached_property
    def pixels(self) -> Pixels:
        """The picture as it came: RGB, or grey."""
        return self._colour()

    def get_downscaled(self, times: int) -> Pixels:
        """The grey picture with each pixel the mean of a square 2**times pixels wide."""
        if times not in self._grey_by_level:
            self._grey_by_level[times] = downscale_by_two(self.get_downscaled(times - 1)) if times else self._grey()
        return self._grey_by_level[times]


def _decode_grey(data: bytes, width: int, height: int, downscale_level: int) -> Pixels:
    width, height = width >> downscale_level, height >> downscale_level
    decoded = simplejpeg.decode_jpeg(data, "GRAY", min_width=width, min_height=height)
    return np.ascontiguousarray(decoded[:height, :width, 0])  # as `halve` does, drop a part of a pixel


def downscale_by_two(pixels: Pixels) -> Pixels:
    """Average squares of 2x2 pixels, dropping an odd last row or column."""
    height, width = max(pixels.shape[0] // 2, 1), max(pixels.shape[1] // 2, 1)
    even = pixels[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
