"""Decode one image in a child process, which holds none of the parent's GIL and returns all its memory on exit."""

import io
import os
import pickle
import subprocess
import sys
from typing import IO

from recognition.media.errors import InvalidMediaError
from recognition.media.pixels import DecodedPixels, decode_pixels, open_image
from recognition.parallel import lower_process_priority

# The slowest format takes about 15 CPU seconds at the pixel limit. The rest allows for a busy machine.
DECODE_TIMEOUT_SECONDS = 120
# The interpreter and its libraries (50 MiB), two copies of the file, and the pixels at the working size.
PROCESS_OVERHEAD_BYTES = 128 * 2**20


def decode_in_subprocess(file: IO[bytes]) -> DecodedPixels:
    """Decode the image in a seekable `file`. Raises InvalidMediaError."""
    file.seek(0)
    try:
        # With -P and PYTHONPATH, the child imports what the parent does, and nothing from the working directory.
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=file.read(),
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=DECODE_TIMEOUT_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired as error:
        raise InvalidMediaError(f"The photo could not be decoded in {DECODE_TIMEOUT_SECONDS} seconds.") from error
    except subprocess.CalledProcessError as error:
        raise InvalidMediaError(f"The photo could not be decoded (exit status {error.returncode}).") from error
    result = pickle.loads(child.stdout)
    if isinstance(result, InvalidMediaError):
        raise result
    return result


def main() -> None:
    """Read an image file from stdin, and write pickled DecodedPixels or an InvalidMediaError to stdout."""
    lower_process_priority()
    try:
        with open_image(io.BytesIO(sys.stdin.buffer.read())) as image:
            decoded = decode_pixels(image)
    except InvalidMediaError as error:
        pickle.dump(error, sys.stdout.buffer)
    else:
        pickle.dump(decoded, sys.stdout.buffer)


if __name__ == "__main__":
    main()
