"""Copies of photos and videos with boxes and names drawn on them."""

import itertools
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFont

from recognition.identification.formatters import format_label
from recognition.identification.search import MediaResult
from recognition.media.video_writer import VideoWriter

NAMED, UNKNOWN, LETTERING = (15, 125, 85), (95, 100, 110), (255, 255, 255)
# OpenCV's own font has no Chinese, Japanese, Korean or Greek. These come with Linux, macOS and Windows.
SYSTEM_FONTS = ("NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "msyh.ttc")


class AnnotationWriter:
    """The copy of one file, written frame by frame. It never replaces an existing file."""

    def __init__(self, directory: Path, names: Mapping[int, str]) -> None:
        self._folder = directory
        self._names = names
        self._writer: VideoWriter | None = None

    def write_result(self, media_result: MediaResult) -> None:
        pixels = draw_annotations(media_result, self._names)
        if media_result.video is None:
            Image.fromarray(pixels).save(self._free_path(media_result.file, ".jpg"), quality=90)
            return
        if self._writer is None:
            height, width, _ = pixels.shape
            self._writer = VideoWriter(
                self._free_path(media_result.file, ".mp4"), width, height, media_result.video.frame_rate
            )
        self._writer.write_frame(pixels, media_result.seconds)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    def _free_path(self, source: str, suffix: str) -> Path:
        stem = os.fsencode(Path(source).stem).decode(errors="replace")
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        paths = (self._folder / f"{name}{suffix}" for name in stems)
        return next(path for path in paths if not path.exists())


@cache
def load_label_font() -> cv2.FontFace:
    """OpenCV takes the letters that a system font lacks from its own."""
    for name in SYSTEM_FONTS:
        with suppress(OSError):
            return cv2.FontFace(str(ImageFont.truetype(name).path))
    return cv2.FontFace("sans")


def draw_annotations(media_result: MediaResult, names: Mapping[int, str]) -> np.ndarray:
    """The picture in RGB, with each face boxed and labelled."""
    source = media_result.image.frame.pixels
    pixels = np.dstack([source] * 3) if source.ndim == 2 else source.copy()
    font, size = load_label_font(), max(14, max(pixels.shape) // 40)
    padding = size // 4
    for face_result in media_result.face_results:
        x, y, width, height = face_result.face.scale_by(1 / media_result.image.scale).box
        words, colour = "Unknown", UNKNOWN
        if face_result.person_id is not None:
            words, colour = format_label(names[face_result.person_id], face_result.confidence), NAMED
        cv2.rectangle(pixels, (x, y), (x + width, y + height), colour, max(2, size // 8))
        label_width = cv2.getTextSize((0, 0), words, (0, 0), font, size)[2] + 2 * padding
        left = max(0, min(x, pixels.shape[1] - label_width))
        top = max(0, y - size - 2 * padding)
        cv2.rectangle(pixels, (left, top, label_width, size + 2 * padding), colour, cv2.FILLED)
        cv2.putText(pixels, words, (left + padding, top + size), LETTERING, font, size)
    return pixels
