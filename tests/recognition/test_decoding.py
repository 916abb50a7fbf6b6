import io
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageFile

from recognition.api.keys import create_key
from recognition.decoding import DECODE_BUDGET, read_uploaded_image
from recognition.media.errors import InvalidMediaError
from recognition.media.images import read_image
from tests.support.galleries import render_photo
from tests.support.image_formats import encode_image, encode_with_orientation
from tests.support.upload_load import build_large_webp, measure_peak_memory, post_simultaneously


@cache
def build_large_png():
    """14 MP, with EXIF orientation 6."""
    return encode_with_orientation(Image.open(io.BytesIO(render_photo(0))).convert("L").resize((4320, 3240)), 6, "PNG")


def test_large_image_is_decoded_in_another_process_with_the_same_result(monkeypatch):
    expected = read_image(io.BytesIO(build_large_png()))
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded in this process"))
    image = read_uploaded_image(io.BytesIO(build_large_png()))
    assert (image.width, image.height) == (4320, 3240)
    assert np.array_equal(image.frame.pixels, expected.frame.pixels)


def test_decoder_process_reports_a_damaged_image():
    with pytest.raises(InvalidMediaError, match="damaged or cut off"):
        read_uploaded_image(io.BytesIO(build_large_png()[:50_000]))


def test_decoder_process_is_killed_at_the_timeout(monkeypatch):
    monkeypatch.setattr("recognition.media.decoder_process.DECODE_TIMEOUT_SECONDS", 0.001)
    with pytest.raises(InvalidMediaError, match="could not be decoded in"):
        read_uploaded_image(io.BytesIO(build_large_png()))


@pytest.mark.parametrize(
    ("path", "field"),
    [("/live/photo/", "photo"), ("/api/v1/recognition/recognize", "file"), ("/api/v1/recognition/faces", "file")],
)
def test_exhausted_budget_gives_503_for_large_images_only(client, db, path, field):
    headers = {"x-api-key": str(create_key("Tests", created_by=None))}

    def post_image(content):
        return client.post(path, {field: io.BytesIO(content), "subject": "Ada"}, headers=headers)

    phone_photo = encode_image(Image.open(io.BytesIO(render_photo(0))).convert("L").resize((4032, 3024)), "JPEG")
    with DECODE_BUDGET.reserve_bytes(DECODE_BUDGET.total_bytes, blocking=False):
        refused = post_image(build_large_png())
        assert post_image(phone_photo).status_code in (200, 201)
    assert (refused.status_code, refused["Retry-After"]) == (503, "2")
    assert "Try again" in refused.text


def test_member_batch_waits_for_the_budget(member, member_client):
    is_reserved = threading.Event()

    def hold_budget():
        with DECODE_BUDGET.reserve_bytes(DECODE_BUDGET.total_bytes, blocking=False):
            is_reserved.set()
            threading.Event().wait(1)

    files = [io.BytesIO(build_large_png()), io.BytesIO(render_photo(0, 1))]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold_budget)
        assert is_reserved.wait(30)
        member_client.post("/me/upload/", {"photos": files})
    assert member.photos.count() == 2


@pytest.mark.slow
def test_24_simultaneous_large_uploads_add_at_most_1500_megabytes(site):
    server = site.serve(workers=2)
    post_simultaneously(server, render_photo(0), 4)  # loads the kernels in both processes
    with measure_peak_memory(server) as memory:
        responses = post_simultaneously(server, build_large_webp(), 24)
    assert memory.added_bytes <= 1.5e9
    assert {response.status_code for response in responses} == {200, 503}
    assert all(len(response.json()["faces"]) == 1 for response in responses if response.status_code == 200)
