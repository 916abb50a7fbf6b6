import io

import numpy as np
import pytest
from PIL import Image

from recognition.vision.frames import Frame, InvalidFrameError
from tests.support.faces import encode_jpeg, load_astronaut


@pytest.mark.parametrize(("mode", "options"), [("RGB", {}), ("RGB", {"progressive": True}), ("L", {}), ("CMYK", {})])
def test_any_kind_of_jpeg_decodes(mode, options):
    file, picture = io.BytesIO(), Image.fromarray(load_astronaut())
    picture.convert(mode).save(file, "JPEG", quality=90, **options)
    frame = Frame.from_jpeg(file.getvalue())
    assert np.abs(frame.grey - np.array(picture.convert("L"), int)).mean() < 3
    assert frame.pixels.shape == (512, 512, 3)
    assert (
        np.abs(Frame.from_jpeg(file.getvalue(), 2).get_downscaled(2) - frame.get_downscaled(2).astype(int)).mean() < 1
    )


@pytest.mark.parametrize("downscale_level", range(1, 6))
@pytest.mark.parametrize("size", [(512, 512), (501, 283), (427, 255), (23, 17), (16, 16), (300, 9), (1, 1)])
def test_a_frame_that_is_decoded_small_gives_the_same_pictures(size, downscale_level):
    data = encode_jpeg(load_astronaut()[: size[1], : size[0]])
    whole, small = Frame.from_jpeg(data), Frame.from_jpeg(data, downscale_level)
    assert (small.width, small.height) == size
    for times in range(5, -1, -1):
        assert small.get_downscaled(times).shape == whole.get_downscaled(times).shape
        assert np.abs(small.get_downscaled(times) - whole.get_downscaled(times).astype(int)).mean() < 1.5
    assert np.array_equal(small.grey, whole.grey)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"hello", "not a whole JPEG"),
        (encode_jpeg(load_astronaut())[:9000], "not a whole JPEG"),
        (encode_jpeg(np.zeros((8, 3848), np.uint8)), "3848x8 pixels; the limit is 3840x2160"),
    ],
    ids=["empty", "text", "cut off", "too wide"],
)
@pytest.mark.parametrize("downscale_level", [0, 3])
def test_a_bad_frame_is_refused_with_its_reason(data, message, downscale_level):
    with pytest.raises(InvalidFrameError, match=message):
        Frame.from_jpeg(data, downscale_level)


@pytest.mark.parametrize("pixels", [np.zeros((9, 9)), np.zeros((9, 9, 4), np.uint8), np.zeros((0, 9), np.uint8)])
def test_an_array_that_is_no_picture_is_refused(pixels):
    with pytest.raises(InvalidFrameError):
        Frame.from_pixels(pixels)
