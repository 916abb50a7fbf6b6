"""A command's standard output, which may be a terminal, a file on a full disk, or a pipe that nobody reads."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

EXIT_SIGPIPE = 141  # the status that a shell gives a program ended by SIGPIPE


@contextmanager
def guard_standard_output() -> Iterator[None]:
    """Lines go out at once, and a failure to write them ends the command without a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)  # a name need not fit the encoding
    try:
        yield
    except BrokenPipeError:
        sys.exit(EXIT_SIGPIPE)
    finally:
        try:
            sys.stdout.flush()
        except OSError as error:
            with suppress(OSError):
                sys.stdout.close()  # or Python would try again as it ends, and complain
            if not isinstance(error, BrokenPipeError):
                sys.exit(f"Could not write to standard output: {error.strerror}.")
