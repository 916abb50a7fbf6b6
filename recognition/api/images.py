"""Take the image from a request, in either of the two ways that clients send it."""

import base64
import io
from typing import IO, Any

import orjson
from django.http import HttpRequest

from recognition.api.errors import ApiError, ErrorCode


def _body_of(file_format: str) -> dict[str, Any]:
    file = {"type": "string", "format": file_format}
    return {"schema": {"type": "object", "required": ["file"], "properties": {"file": file}}}


# Django Ninja cannot declare one body with two content types, so the document is told separately.
IMAGE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"multipart/form-data": _body_of("binary"), "application/json": _body_of("byte")},
    }
}


def get_uploaded_image(request: HttpRequest) -> IO[bytes]:
    if request.content_type != "application/json":
        if "file" not in request.FILES:
            raise ApiError(ErrorCode.MISSING_FILE, "Required part file is missing")
        return request.FILES["file"]  # type: ignore[return-value]
    try:
        encoded = orjson.loads(request.body)["file"]
        # Browsers put "data:image/jpeg;base64," in front.
        return io.BytesIO(base64.b64decode(encoded.rpartition(",")[2]))
    except ValueError, LookupError, TypeError, AttributeError:
        raise ApiError(ErrorCode.INVALID, 'The body must be {"file": "<the image in base64>"}') from None
