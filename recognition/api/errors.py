from enum import IntEnum


class ErrorCode(IntEnum):
    """CompreFace's error codes, which its clients test for."""

    UNDEFINED = 0
    UNKNOWN_KEY = 10
    BAD_PREDICTION_COUNT = 12
    MISSING_HEADER = 20
    BAD_FILE = 21
    INVALID = 26
    NO_FACE = 28
    SEVERAL_FACES = 31
    MISSING_PARAMETER = 33
    MISSING_FILE = 34
    UNKNOWN_SUBJECT = 42
    SUBJECT_EXISTS = 43
    UNKNOWN_IMAGE = 44

    @property
    def status(self) -> int:
        return 404 if self in (ErrorCode.UNKNOWN_KEY, ErrorCode.UNKNOWN_SUBJECT, ErrorCode.UNKNOWN_IMAGE) else 400


class ApiError(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code
