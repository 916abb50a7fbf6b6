"""Decode the images that requests carry, in bounded memory and without stalling the process's cameras."""

from concurrent.futures import ThreadPoolExecutor
from typing import IO

from django.conf import settings

from recognition.media.budget import MemoryBudget
from recognition.media.decoder_process import PROCESS_OVERHEAD_BYTES, decode_in_subprocess
from recognition.media.images import DecodedImage, check_file_size
from recognition.media.pixels import decode_pixels, estimate_decode_bytes, open_image

# Admits a 13 MP photo in any format and a 70 MP baseline JPEG, for which starting a process would be a large overhead.
MAX_IN_PROCESS_BYTES = 200 * 2**20
DECODE_BUDGET = MemoryBudget(settings.DATA_DIR / "decoding", total_bytes=2**30)
# The 503 response for BudgetExhaustedError.
BUSY_MESSAGE = "The site is busy with other large photos. Try again in a few seconds, or send a smaller one."
BUSY_HEADERS = {"Retry-After": "2"}

# A pool and not a semaphore, because malloc keeps freed memory for each thread that has decoded.
_DECODER_THREADS = ThreadPoolExecutor(2, "image-decoder")


def read_uploaded_image(file: IO[bytes], *, blocking: bool = False) -> DecodedImage:
    """Like `read_image`. A large image needs a part of DECODE_BUDGET.

    Unless `blocking`, it may raise BudgetExhaustedError.
    """
    check_file_size(file)
    result = _DECODER_THREADS.submit(_decode_or_estimate, file).result()
    if isinstance(result, DecodedImage):
        return result
    with DECODE_BUDGET.reserve_bytes(result + PROCESS_OVERHEAD_BYTES, blocking=blocking):
        return DecodedImage.from_pixels(decode_in_subprocess(file))


def _decode_or_estimate(file: IO[bytes]) -> DecodedImage | int:
    """The image, or the bytes that decoding it needs if they exceed MAX_IN_PROCESS_BYTES."""
    with open_image(file) as image:
        byte_count = estimate_decode_bytes(image)
        return byte_count if byte_count > MAX_IN_PROCESS_BYTES else DecodedImage.from_pixels(decode_pixels(image))
