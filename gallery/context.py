from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from gallery.models import SiteSettings
from gallery.review import get_people_to_review


def get_navigation_context(request: HttpRequest) -> dict[str, Any]:
    """Each value costs a query only on a page that shows it."""
    return {"site": SimpleLazyObject(SiteSettings.load), "review_count": lambda: get_people_to_review().count()}
