"""Django's ASGI handler, corrected for request bodies that declare no length."""

import os
from typing import IO, Any

from django.core.handlers.asgi import ASGIHandler


class ChunkedBodyHandler(ASGIHandler):
    """Django's multipart parser treats a body without Content-Length as empty, and Node.js clients send none."""

    def create_request(self, scope: Any, body_file: IO[bytes]) -> Any:
        headers = scope["headers"]
        if (body_size := body_file.seek(0, os.SEEK_END)) and b"content-length" not in dict(headers):
            scope = {**scope, "headers": [*headers, (b"content-length", b"%d" % body_size)]}
        body_file.seek(0)
        return super().create_request(scope, body_file)
