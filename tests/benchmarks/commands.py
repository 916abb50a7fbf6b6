"""Photos a second through `import_people` and `identify`: python -m tests.benchmarks.commands [PHOTOS]

The photos are ORL faces on a 640x480 colour scene with a camera's noise. Times are of the whole command.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image
from skimage import data

from tests.support.faces import encode_jpeg, get_jitter, load_orl_people, render_scene
from tests.support.processes import SiteEnvironment

PHOTOS_EACH = 10
ROOM = cv2.resize(data.coffee(), (640, 480))


def render_camera_photo(person, number, size=(640, 480)):
    """A different JPEG for each number, of one of the 13 ORL people who have ten photos."""
    portrait, transform = list(load_orl_people().values())[person % 13][number % 10], get_jitter(person + number)
    inside = render_scene(np.full_like(portrait, 255), **transform)[..., None] > 200
    pixels = cv2.resize(np.where(inside, render_scene(portrait, **transform)[..., None], ROOM), size)
    noise = np.random.default_rng([person, number]).integers(0, 8, (*pixels.shape[:2], 1), np.uint8)
    return encode_jpeg(cv2.add(pixels, noise.repeat(3, axis=2)))


def timed(site, *arguments):
    started = time.perf_counter()
    printed = site.run(*arguments).stdout
    return time.perf_counter() - started, printed


def main(count=2000):
    with tempfile.TemporaryDirectory() as scratch, SiteEnvironment(Path(scratch)) as site:
        for index in range(count):
            person, number = divmod(index, PHOTOS_EACH)
            path = site.directory / "people" / f"Person {person}" / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(render_camera_photo(person, number))
        large = site.directory / "large.jpg", site.directory / "large.heic"
        large[0].write_bytes(render_camera_photo(0, 0, (4000, 3000)))
        pillow_heif.from_pillow(Image.open(large[0])).save(large[1], quality=45, tile_size=512)  # as phones tile it

        timed(site, "identify", path)  # migrates, and compiles the kernels
        start_up = statistics.median(timed(site, "identify", path)[0] for _ in range(3))
        print(f"start-up and one photo: {start_up:.2f} s")
        for command in (["import_people", "people"], ["identify", "--json", "people"]):
            seconds, printed = timed(site, *command)
            outcome = printed.splitlines()[-2] if len(command) == 2 else f"{len(printed.splitlines())} lines"
            print(f"{command[0]}: {count / seconds:.0f} photos/s ({count} in {seconds:.1f} s; {outcome})")
        for path in large:
            milliseconds = site.run_python(TIME_LARGE_PHOTO.format(name=path.name))
            print(f"12 MP {path.suffix} photo of {path.stat().st_size / 1e6:.1f} MB: {milliseconds} ms")


TIME_LARGE_PHOTO = """
import statistics, timeit
from recognition.media.images import read_image
from recognition.identification.photos import identify_image
from recognition.runtime import get_runtime
from recognition.vision.threads import use_one_thread
use_one_thread()
matcher = get_runtime().gallery_cache.refresh_snapshot().get_matcher(2)
def identify():
    with open("{name}", "rb") as file:
        assert identify_image(read_image(file), matcher)
print(round(1000 * statistics.median(timeit.repeat(identify, number=1, repeat=11))))
"""

if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
