"""Decorators that guard views."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gallery.audience import get_person

ViewFunction = Callable[..., HttpResponseBase]


def admin_required(view: ViewFunction) -> ViewFunction:
    """Sends visitors to sign in, and refuses members."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_staff:
            raise PermissionDenied("It is for the site’s admins.")
        return view(request, *args, **kwargs)

    return login_required(guarded)


def person_required(view: ViewFunction) -> ViewFunction:
    """Calls `view(request, person)` with the user's own person. An account without one is asked for consent."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        person = get_person(request.user)
        return view(request, person, *args, **kwargs) if person else redirect("consent")

    return login_required(guarded)
