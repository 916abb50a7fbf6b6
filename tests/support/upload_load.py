"""Simultaneous uploads to a server on loopback, and the memory that they take. Shared by a test and a benchmark."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
from PIL import Image

from tests.support.faces import load_orl_people, render_scene
from tests.support.image_formats import encode_image

SAMPLE_INTERVAL_SECONDS = 0.05


def build_large_webp(size=(5720, 4290)):
    """One face in a small file with, by default, 24.5 megapixels."""
    image = Image.fromarray(render_scene(next(iter(load_orl_people().values()))[0]))
    return encode_image(image.resize(size), "WEBP", method=0, quality=50)


def post_simultaneously(server, image, count):
    """The responses to `count` anonymous requests to try the same photo."""
    barrier = threading.Barrier(count)

    def post_photo(_):
        barrier.wait()
        return visitor.submit("/live/photo/", files={"photo": image})

    with server.create_client() as visitor, ThreadPoolExecutor(count) as pool:
        visitor.headers["Connection"] = "close"
        visitor.cookies["csrftoken"] = "x" * 32
        return list(pool.map(post_photo, range(count)))


def get_resident_bytes(server):
    """Of all the server's processes."""
    total = 0
    for process in server.get_process_tree():
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


@contextmanager
def measure_peak_memory(server):
    """Yields an object whose `added_bytes` is the peak increase of resident memory during the block."""
    baseline, result, is_done = get_resident_bytes(server), SimpleNamespace(added_bytes=0), threading.Event()

    def sample_memory():
        while not is_done.wait(SAMPLE_INTERVAL_SECONDS):
            result.added_bytes = max(result.added_bytes, get_resident_bytes(server) - baseline)

    with ThreadPoolExecutor(1) as pool:
        sampling = pool.submit(sample_memory)
        try:
            yield result
        finally:
            is_done.set()
    sampling.result()
