"""Runs a form's view once for each submission, and replays the response to duplicates."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from inspect import markcoroutinefunction

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.encoding import escape_uri_path

from facesite.errors import render_error_page, render_unavailable
from facesite.submissions import store
from facesite.submissions.store import StoredResponse
from facesite.submissions.tags import SUBMISSION_ID_FIELD

RESULT_COOKIE = "submission_result"
RESULT_COOKIE_SECONDS = 60  # it must only outlast one redirect
# How long a duplicate waits for the original request. Below the 60 s read timeout that proxies default to.
DUPLICATE_TIMEOUT_SECONDS = 50
POLL_INTERVAL_SECONDS = 0.1

logger = logging.getLogger(__name__)


class IdempotentFormMiddleware:
    """Handles POST requests that have a submission id. A script that sends none reaches the view every time.

    It also applies post/redirect/get to any page that such a request renders, such as one with a new key. The page is
    served to the GET that follows the redirect, so a reload neither repeats the request nor shows the page again.

    It must precede the session and CSRF middleware, so that it stores the cookies that they set.
    """

    async_capable = True
    sync_capable = False

    def __init__(self, get_response: Callable[[HttpRequest], Awaitable[HttpResponse]]) -> None:
        self.get_response = get_response
        markcoroutinefunction(self)

    async def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            if request.method == "GET" and RESULT_COOKIE in request.COOKIES:
                return await self._serve_result(request, request.COOKIES[RESULT_COOKIE])
            if request.method == "POST" and (key := await sync_to_async(_get_submission_key)(request)):
                return await self._submit(request, key)
        except Error as error:
            logger.error("The database refused a form submission: %s", error)
            return render_unavailable()
        return await self.get_response(request)

    async def _serve_result(self, request: HttpRequest, key: str) -> HttpResponse:
        stored = await sync_to_async(store.load_response)(key)
        if stored is None or not stored.is_owned_by(request):
            return await self.get_response(request)
        response = stored.build_page()
        response.delete_cookie(RESULT_COOKIE, escape_uri_path(request.path), samesite="Lax")
        return response

    async def _submit(self, request: HttpRequest, key: str) -> HttpResponse:
        deadline = time.monotonic() + DUPLICATE_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            if response := await _defer_cancellation(self._run_if_first(request, key)):
                return response
            if stored := await sync_to_async(store.load_response)(key):
                is_duplicate = stored.is_owned_by(request)
                return _build_redirect(request, key, stored) if is_duplicate else await self.get_response(request)
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
        advice = "It was not repeated. Open the page again to see whether it has been saved."
        return await sync_to_async(render_error_page)(None, 409, "This form was already sent", advice)

    async def _run_if_first(self, request: HttpRequest, key: str) -> HttpResponse | None:
        if not await sync_to_async(store.claim_submission)(key):
            return None
        response = await self.get_response(request)
        try:
            if not _is_replayable(response):
                await sync_to_async(store.release_submission)(key)
                return response
            stored = StoredResponse.from_response(request, response)
            await sync_to_async(store.save_response)(key, stored)
        except Error as error:
            # The view has run, so its response is still the correct one. The claim stays, and blocks duplicates.
            logger.error("The response to a form submission could not be stored: %s", error)
            return response
        return _build_redirect(request, key, stored)


def _get_submission_key(request: HttpRequest) -> str | None:
    # API clients have no CSRF cookie, so their request bodies are not parsed here.
    has_id = settings.CSRF_COOKIE_NAME in request.COOKIES and SUBMISSION_ID_FIELD in request.POST
    return store.derive_key(request) if has_id else None


def _is_replayable(response: HttpResponse) -> bool:
    """False for an error, after which the same submission may be retried, and for a download or JSON."""
    is_html = not response.streaming and response.get("Content-Type", "").startswith("text/html")
    return isinstance(response, HttpResponseRedirect) or (is_html and response.status_code == HTTPStatus.OK)


def _build_redirect(request: HttpRequest, key: str, stored: StoredResponse) -> HttpResponse:
    response = HttpResponseRedirect(stored.redirect_url or request.get_full_path())
    stored.copy_cookies_to(response)
    if not stored.redirect_url:
        response.set_cookie(
            RESULT_COOKIE,
            key,
            max_age=RESULT_COOKIE_SECONDS,
            path=escape_uri_path(request.path),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


async def _defer_cancellation[Result](awaitable: Awaitable[Result]) -> Result:
    """A second click closes the first request's connection, and Django then cancels its task.

    The view's thread would still commit, but the session and the response would never be saved.
    """
    task = asyncio.ensure_future(awaitable)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
