"""Limits on how often something may be tried."""

from typing import Literal

from django.http import HttpRequest
from django_ratelimit.core import is_ratelimited

from gallery.revisions import lock_gallery


def is_rate_limited(request: HttpRequest, group: str, rate: str, key: Literal["ip", "user"] = "ip") -> bool:
    """Counts this request, and says whether its address or user is past `rate` (such as "10/5m") for the group."""
    # The database cache reads a counter and then writes it, so requests have to take turns.
    with lock_gallery():
        return is_ratelimited(request, group=group, key=key, rate=rate, increment=True)
