"""Decode an image file to upright 8-bit pixels at the working size.

The decoder process imports this module, so it must not import the vision core, which takes longer to load than most
images take to decode.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from recognition.media.errors import InvalidMediaError

MAX_PIXELS = 120_000_000
# Named, because Pillow would otherwise also try formats that start other programs (EPS).
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
# Photos shrink by a whole factor to a long side of one to two times this.
# A 12 MP group photo is halved, which keeps its faces large enough to judge.
WORKING_SIDE = 1400
# Peak memory of decoding, measured on large files. A baseline JPEG is decoded directly at a reduced size, and a
# progressive one also buffers all its coefficients. Of the other formats, 10-bit HEIC and WebP need the most.
BASELINE_JPEG_BYTES_PER_PIXEL, PROGRESSIVE_JPEG_BYTES_PER_PIXEL, OTHER_BYTES_PER_PIXEL = 3, 8, 16

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels; our own limit is checked before any decoding.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# Cameras often write faulty metadata, of which only the orientation matters here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


class DecodedPixels(NamedTuple):
    pixels: np.ndarray
    width: int  # of the upright original
    height: int


@contextmanager
def open_image(file: IO[bytes]) -> Iterator[Image.Image]:
    """Parse the header of `file`. Any decoder error, here or in the block, becomes InvalidMediaError."""
    try:
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise InvalidMediaError(f"The photo is larger than {MAX_PIXELS // 10**6} megapixels.") from None
    except UnidentifiedImageError:
        raise InvalidMediaError(
            "This is not a photo in a known format (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PGM)."
        ) from None
    except Exception as error:  # Each decoder has its own errors for damaged data.
        raise InvalidMediaError("The photo is damaged or cut off.") from error


def estimate_decode_bytes(image: Image.Image) -> int:
    """The peak memory that `decode_pixels(image)` needs."""
    bytes_per_pixel = OTHER_BYTES_PER_PIXEL
    if image.format in ("JPEG", "MPO"):
        is_progressive = image.info.get("progressive")
        bytes_per_pixel = PROGRESSIVE_JPEG_BYTES_PER_PIXEL if is_progressive else BASELINE_JPEG_BYTES_PER_PIXEL
    return image.width * image.height * bytes_per_pixel


def decode_pixels(image: Image.Image) -> DecodedPixels:
    short_side, long_side = sorted(image.size)
    shrink = long_side / WORKING_SIDE
    if shrink >= 2:
        image.draft(None, (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
    image.load()
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    small = _convert_to_eight_bits(_shrink_image(image))
    if small is not image:
        image.close()
    if orientation not in (None, 1):
        small = _apply_orientation(small, orientation)
    size = (long_side, short_side) if small.width > small.height else (short_side, long_side)
    return DecodedPixels(np.asarray(small), *size)


def _apply_orientation(image: Image.Image, orientation: object) -> Image.Image:
    # Keep only the orientation: exif_transpose rewrites the rest, and fails on odd tags.
    bare = image.copy()
    bare.info = {}
    bare.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(bare, in_place=True)
    return bare


def _shrink_image(image: Image.Image) -> Image.Image:
    factor = max(image.size) // WORKING_SIDE
    if factor < 2:
        return image
    if image.mode in ("L", "RGB", "CMYK"):
        return image.reduce(factor)
    # Averaging other modes takes a second full-size copy, so sample those down first.
    width, height = math.ceil(image.width / factor), math.ceil(image.height / factor)
    sampled = image.resize((2 * width, 2 * height), Image.Resampling.NEAREST)
    return _convert_to_eight_bits(sampled).reduce(2)


def _convert_to_eight_bits(image: Image.Image) -> Image.Image:
    """The image in mode L or RGB."""
    if image.mode[0] in "IF":
        # Pillow would clip at 255. Scaling by the peak also suits 10- and 12-bit sensors.
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
        return Image.fromarray((values / (values.max() or 1) * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        opaque, transparent = Image.new("RGB", image.size, "white"), image.convert("RGBA")
        opaque.paste(transparent, mask=transparent)
        return opaque
    return image if image.mode in ("L", "RGB") else image.convert("RGB")
