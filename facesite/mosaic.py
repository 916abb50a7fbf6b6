"""The picture on the front page, drawn from the shipped model. No enrolled person is in it."""

import io
from functools import cache
from itertools import product

from PIL import Image, ImageOps

from recognition.runtime import get_runtime
from recognition.vision.numeric.arrays import Pixels

COLUMNS, ROWS = 6, 4
WIDTH, HEIGHT, GAP = 160, 200, 6
CENTRE = list(product((1, 2), (2, 3)))  # the rows and columns that the mean face covers
INK = "#101715"


@cache
def render_mosaic() -> bytes:
    """The mean face amid the first eigenfaces, as WebP."""
    renderer = get_runtime().model.eigenface_renderer
    sheet = Image.new("RGB", (COLUMNS * WIDTH - GAP, ROWS * HEIGHT - GAP), INK)
    places = [place for place in product(range(ROWS), range(COLUMNS)) if place not in CENTRE]
    for index, (row, column) in enumerate(places):
        sheet.paste(tile(renderer.render_eigenface(index), 1, "#5fb8a4"), (column * WIDTH, row * HEIGHT))
    row, column = CENTRE[0]
    sheet.paste(tile(renderer.render_mean_face(), 2, "#fbf7ec"), (column * WIDTH, row * HEIGHT))
    buffer = io.BytesIO()
    sheet.save(buffer, "WEBP", quality=90)
    return buffer.getvalue()


def tile(pixels: Pixels, span: int, light: str) -> Image.Image:
    enlarged = Image.fromarray(pixels).resize((span * WIDTH - GAP, span * HEIGHT - GAP), Image.Resampling.BICUBIC)
    return ImageOps.colorize(enlarged, INK, light)
