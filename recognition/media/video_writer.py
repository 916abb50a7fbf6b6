"""Write frames to a silent MP4 file that browsers can play."""

from fractions import Fraction
from pathlib import Path

import av

from recognition.vision.numeric.arrays import Pixels

TIME_BASE = Fraction(1, 90_000)


class VideoWriter:
    """Creates `path`, which must not exist. Frames of any other size are scaled to `width` and `height`."""

    def __init__(self, path: Path, width: int, height: int, frame_rate: Fraction) -> None:
        self._file = path.open("xb")
        self._container = av.open(self._file, "w", format="mp4")
        self._stream = self._container.add_stream("libx264", frame_rate, {"preset": "veryfast"})
        # Subsampled colour needs even dimensions.
        self._stream.cctx.width, self._stream.cctx.height = width + width % 2, height + height % 2
        self._stream.cctx.time_base = TIME_BASE
        self._timestamp = -1

    def write_frame(self, rgb_pixels: Pixels, seconds: float) -> None:
        frame = av.VideoFrame.from_ndarray(rgb_pixels, "rgb24")
        self._timestamp = max(round(seconds / TIME_BASE), self._timestamp + 1)
        frame.pts, frame.time_base = self._timestamp, TIME_BASE
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._file, self._container:
            self._container.mux(self._stream.encode())
