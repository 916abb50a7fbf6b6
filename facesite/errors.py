"""Error pages that say what to do next. Given no request, they need no database."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string


def render_error_page(request: HttpRequest | None, status: int, title: str, advice: str) -> HttpResponse:
    context = {"status": status, "title": title, "advice": advice}
    if request is None:
        return HttpResponse(render_to_string("facesite/error.html", context), status=status)
    return render(request, "facesite/error.html", context, status=status)


def render_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_page(
        None, 400, "That request was not understood", "It may be too large, or use an address that is not this site’s."
    )


def render_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_page(
        request, 403, "This page is not open to you", str(exception) or "Ask an admin if you need it."
    )


def render_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render_error_page(
        request, 403, "That form has expired", "Nothing was changed. Go back, reload and try again."
    )


def render_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error_page(request, 404, "Nothing here", "The address is mistyped, or what was here has been erased.")


def render_rate_limited(request: HttpRequest) -> HttpResponse:
    response = render_error_page(request, 429, "Too many attempts", "Wait five minutes, then try again.")
    response["Retry-After"] = "300"
    return response


def render_server_error(request: HttpRequest) -> HttpResponse:
    return render_error_page(
        None, 500, "Something went wrong", "The fault is in the site, and its log has the details."
    )


def render_unavailable() -> HttpResponse:
    response = render_error_page(
        None, 503, "The site cannot save or read just now", "Its database is busy, full or restarting. Try again soon."
    )
    response["Retry-After"] = "5"
    return response
