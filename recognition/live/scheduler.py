"""Decides when a stream's frame is processed, and whether on the event loop or in a thread."""

import asyncio
from collections.abc import Callable

import simplejpeg

from recognition.live import executors
from recognition.vision.descriptors.descriptor import Descriptor

# A thread hop costs a good part of what an ordinary frame does, so those stay on the event loop.
# Past any of these limits a frame could hold up the other cameras, and goes to a thread.
MAX_INLINE_PIXELS = 1280 * 960
MAX_INLINE_BYTES = 400_000
MAX_INLINE_SECONDS = 0.005
# Low enough that the full-frame search, once a second, does not make a stream count as slow.
COST_SMOOTHING = 0.1


class FrameCostEstimator:
    """For one stream."""

    def __init__(self) -> None:
        self._seconds_per_frame = 0.0

    def add_measurement(self, cpu_seconds: float) -> None:
        self._seconds_per_frame += COST_SMOOTHING * (cpu_seconds - self._seconds_per_frame)

    def can_run_inline(self, jpeg: bytes, descriptor: Descriptor) -> bool:
        if len(jpeg) > MAX_INLINE_BYTES or self._seconds_per_frame > MAX_INLINE_SECONDS:
            return False
        try:
            height, width, _, _ = simplejpeg.decode_jpeg_header(jpeg)
        except ValueError, KeyError:
            return True  # it is about to be rejected
        return width * height <= MAX_INLINE_PIXELS and descriptor.can_run_inline


class FrameScheduler:
    """For one event loop. Streams are served in FIFO order, so that past capacity all of them slow down alike."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def run_frame[Result](self, process: Callable[[], Result], can_run_inline: Callable[[], bool]) -> Result:
        """Both functions are called only when the stream's turn comes, so they should use its newest frame."""
        async with self._lock:
            # The loop reads the network between any two frames, so a long wait for the lock adds no delay.
            await asyncio.sleep(0)
            if can_run_inline():
                return process()
        return await asyncio.wrap_future(executors.SLOW_FRAMES.submit(process))
