"""Deleting photos, from a person's own page or from an admin's."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from gallery.models import Person, Photo
from gallery.queries import get_selected_photos


def handle_photo_deletion(
    request: HttpRequest, person: Person, delete: Callable[[QuerySet[Photo]], int], return_url: str
) -> HttpResponse:
    """Calls `delete` with the ticked photos or, if the request has the field `preview`, asks for confirmation."""
    photos = get_selected_photos(person, request.POST.getlist("photo"))
    if "photo" not in request.POST:
        messages.warning(request, "Tick the photos to delete first.")
    elif "preview" in request.POST and (displayed := list(photos.only("pk", "person").order_by("created"))):
        context = {
            "photos": displayed,
            "deletes_all": len(displayed) == person.photos.count(),
            "return_url": return_url,
        }
        return render(request, "gallery/delete_photos.html", context)
    elif "preview" not in request.POST and (count := delete(photos)):
        messages.success(request, f"Deleted {count} photo{pluralize(count)}.")
    else:
        messages.warning(request, "Those photos have already been deleted or moved.")
    return redirect(return_url)
