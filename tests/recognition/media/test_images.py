import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFile

from recognition.enrolment.photos import read_photo
from recognition.media.errors import InvalidMediaError
from recognition.media.images import MAX_FILE_BYTES, read_image
from tests.support.faces import load_astronaut
from tests.support.image_formats import (
    IMAGE_ENCODERS,
    convert_to_high_bit_depth,
    corrupt_bytes,
    encode_image,
    encode_with_orientation,
    with_clear_corner,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL", "ignore::PIL.Image.DecompressionBombWarning")

PLAIN = Image.fromarray(load_astronaut()[:192, 100:356])


def difference(frame, image):
    expected = np.asarray(image.convert("L").resize((frame.width, frame.height)))
    return np.abs(frame.grey.astype(int) - expected).mean()


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize("form", IMAGE_ENCODERS)
def test_every_form_reads_as_the_plain_picture(form):
    picture = read_image(io.BytesIO(IMAGE_ENCODERS[form](PLAIN)))
    assert (picture.width, picture.height, picture.scale) == (256, 192, 1)
    assert difference(picture.frame, PLAIN) < 6


@pytest.mark.parametrize(
    "save",
    [
        lambda image: encode_with_orientation(image, 6),
        lambda image: encode_with_orientation(image, 6, "TIFF"),
        lambda image: encode_image(with_clear_corner(image), "PNG", compress_level=0),
        lambda image: encode_image(convert_to_high_bit_depth(image, 65535), "PNG", compress_level=0),
        lambda image: encode_image(image.convert("L").convert("P"), "BMP"),
    ],
)
def test_a_large_photo_shrinks_and_remembers_its_upright_size(save):
    picture = read_image(io.BytesIO(save(PLAIN.resize((3000, 2250), Image.Resampling.BILINEAR))))
    assert (picture.width, picture.height, picture.scale, picture.frame.width) == (3000, 2250, 2, 1500)
    assert difference(picture.frame, PLAIN) < 6


def test_what_is_transparent_is_not_seen():
    hidden = PLAIN.convert("RGBA")
    hidden.putalpha(0)
    assert read_photo(io.BytesIO(encode_image(hidden, "PNG"))).grey.min() == 255


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"Dear diary", "known format"),
        (encode_image(PLAIN, "EPS"), "known format"),
        (encode_image(PLAIN, "JPEG")[:3000], "cut off"),
        (encode_image(PLAIN, "PNG")[:3000], "cut off"),
    ],
    ids=["empty", "text", "postscript", "half-jpeg", "half-png"],
)
def test_a_bad_file_gets_its_reason(content, reason):
    with pytest.raises(InvalidMediaError, match=reason):
        read_photo(io.BytesIO(content))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: encode_image(PLAIN, "JPEG").ljust(MAX_FILE_BYTES + 1), "30 MB"),
        (lambda: png_header(12_000, 10_001), "120 megapixels"),
        (lambda: png_header(100_000, 100_000), "120 megapixels"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_decoding(make, reason, monkeypatch):
    content = make()
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    with pytest.raises(InvalidMediaError, match=reason):
        read_photo(io.BytesIO(content))


def test_damaged_files_give_a_picture_or_a_reason():
    chance, count = random.Random(0), 10_000
    originals = [save(PLAIN.reduce(4)) for save in IMAGE_ENCODERS.values()]
    refused = 0
    for _ in range(count):
        try:
            frame = read_photo(io.BytesIO(corrupt_bytes(chance.choice(originals), chance)))
        except InvalidMediaError:
            refused += 1
        else:
            assert frame.grey.dtype == np.uint8
            assert 0 < max(frame.width, frame.height) <= 2800
    assert 0.2 * count < refused < 0.9 * count
