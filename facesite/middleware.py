import logging
from functools import cache
from http import HTTPStatus
from pathlib import PurePosixPath
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib import messages
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.urls import is_valid_path
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from facesite.errors import render_error_page, render_unavailable
from gallery.errors import OperationRejectedError

logger = logging.getLogger(__name__)
known_zones = cache(available_timezones)


class NoCacheMiddleware(MiddlewareMixin):
    """Keeps names and faces out of caches, where erasure cannot reach them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        response["Permissions-Policy"] = "camera=(self), microphone=(), geolocation=()"
        return response


class TimeZoneMiddleware(MiddlewareMixin):
    """Shows times in the zone that static/js/time-zone.js reports, or else in UTC."""

    def process_request(self, request: HttpRequest) -> None:
        zone = request.COOKIES.get("zone")
        timezone.activate(zone if zone and zone in known_zones() else "UTC")


class ReturnToFormMiddleware(MiddlewareMixin):
    """Leads from a form's URL back to its page, after a session has expired or a result page is reloaded.

    Both end in a GET of the URL that the form posted to. Where that takes only POST, the page is its nearest ancestor.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.method == "POST" and _is_login_redirect(response):
            messages.warning(request, "You were signed out, so nothing was changed. Sign in, then try again.")
        if request.method == "GET" and response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            is_api_route = getattr(request.resolver_match and request.resolver_match.func, "csrf_exempt", False)
            if request.user.is_authenticated and not is_api_route:
                return redirect(_find_ancestor_route(request.path))
        return response


def _is_login_redirect(response: HttpResponse) -> bool:
    return response.get("Location", "").startswith(f"{resolve_url(settings.LOGIN_URL)}?next=")


def _find_ancestor_route(path: str) -> str:
    return next(filter(is_valid_path, (f"{parent}/" for parent in PurePosixPath(path).parents)), "/")


class FailurePageMiddleware(MiddlewareMixin):
    """Answers 503 while the database is locked, full or restarting, and 409 to a write that lost a race."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OperationRejectedError):
            return render_error_page(request, 409, "Nothing was changed", str(exception))
        if not isinstance(exception, OperationalError | InterfaceError):
            return None
        logger.error("The database refused a request: %s", exception)
        return render_unavailable()
