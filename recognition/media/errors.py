"""Errors for files that cannot be used."""


class InvalidMediaError(ValueError):
    """An image or video that cannot be used. The message is written for the user."""


class DamagedVideoError(InvalidMediaError):
    """Raised after all the frames that could be decoded."""


def describe_error(error: Exception) -> str:
    """Why a file could not be used, without the path that an OSError repeats."""
    return f"{error.strerror}." if isinstance(error, OSError) and error.strerror else str(error)
