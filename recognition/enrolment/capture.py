"""The /enrol/ page, and saving what its camera captured."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from gallery.access import person_required
from gallery.audience import get_audience
from gallery.errors import OperationRejectedError
from gallery.models import Person
from gallery.photos import MAX_PHOTOS_PER_PERSON
from recognition.enrolment.duplicates import find_duplicate_records
from recognition.enrolment.screening import Contributor
from recognition.enrolment.store import add_crops
from recognition.vision.sitting import Sitting

PHOTOS_PER_CAPTURE = 12


@person_required
def show_enrolment_page(request: HttpRequest, person: Person) -> HttpResponse:
    count = person.photos.count()
    context = {
        "is_enrolled": count > 0,
        "is_at_photo_limit": count >= MAX_PHOTOS_PER_PERSON,
        "approved": person.approved,
    }
    return render(request, "live/enrol.html", context)


def save_capture(person_id: int | None, sitting: Sitting) -> dict[str, Any]:
    """Stores the best crops, all or none, and returns what the page shows. Raises OperationRejectedError."""
    person = Person.objects.filter(pk=person_id).first() if person_id else None
    if person is None:
        raise OperationRejectedError("You have been erased from this site.")
    # At least one, so that a full page is refused in the usual words.
    room = max(MAX_PHOTOS_PER_PERSON - person.photos.count(), 1)
    photos = add_crops(person, sitting.crops(min(PHOTOS_PER_CAPTURE, room)), Contributor.OWNER)
    waits = not person.approved or any(photo.is_quarantined for photo in photos)
    rivals = find_duplicate_records(person.pk, get_audience(person.user)) if person.user else {}
    return {
        "photos": [photo.get_absolute_url() for photo in photos],
        "awaiting_review": waits,
        "also_matches": list(rivals.values()),
    }
