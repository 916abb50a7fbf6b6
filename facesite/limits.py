"""Refuses an oversized request from its headers, before Django spools the body to disk."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import orjson
from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import Error
from django.http import parse_cookie

from facesite.errors import render_error_page

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[..., Awaitable[None]]

MEGABYTE = 2**20
FORM_LIMIT = MEGABYTE
PHOTO_LIMIT = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
BATCH_LIMIT = 500 * MEGABYTE


async def limit_for(path: str, headers: dict[bytes, bytes]) -> int:
    if path.startswith(("/api/", "/live/")):
        return PHOTO_LIMIT
    if headers.get(b"content-type", b"").startswith(b"multipart/") and await has_session(headers.get(b"cookie", b"")):
        return BATCH_LIMIT
    return FORM_LIMIT


@partial(database_sync_to_async, thread_sensitive=False)
def has_session(cookies: bytes) -> bool:
    key = parse_cookie(cookies.decode("latin-1")).get(settings.SESSION_COOKIE_NAME, "")
    try:
        return key.isalnum() and Session.objects.filter(pk=key).exists()
    except Error:
        return True  # the page itself will explain the outage


def limit_request_size(application: Application) -> Application:
    async def limited(scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        limit = await limit_for(scope["path"], headers)
        if int(headers.get(b"content-length", 0)) > limit:
            return await refuse(scope["path"], limit, send)
        received = 0

        async def counted() -> Message:
            # A chunked body declares no length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await refuse(scope["path"], limit, send)
            return {"type": "http.disconnect"}

        return await application(scope, counted, send)

    return limited


async def refuse(path: str, limit: int, send: Send) -> None:
    advice = f"This request can be at most {limit // MEGABYTE} MB, so nothing was saved. "
    advice += "To upload photos, sign in first." if limit == FORM_LIMIT else "Each photo can be at most 30 MB."
    if path.startswith("/api/"):
        kind, body = b"application/json", orjson.dumps({"message": advice, "code": 26})
    else:
        kind, body = (
            b"text/html; charset=utf-8",
            render_error_page(None, 413, "That is too much at once", advice).content,
        )
    headers = [(b"content-type", kind), (b"content-length", str(len(body)).encode())]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
