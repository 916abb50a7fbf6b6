"""The pages for uploading photos."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from gallery.access import admin_required, person_required
from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from gallery.models import Person
from gallery.photos import MAX_PHOTOS_PER_PERSON
from gallery.rate_limits import is_rate_limited
from gallery.review import get_disclosed_quarantine_ids
from gallery.templatetags.review_reasons import describe_review_reason, describe_to_owner
from recognition.enrolment.screening import Contributor
from recognition.enrolment.uploads import UploadResult, add_uploads
from recognition.media.images import MAX_FILE_BYTES
from recognition.reporting import format_count


@person_required
def upload_own_photos(request: HttpRequest, person: Person) -> HttpResponse:
    return _upload_page(request, person, back=reverse("me"), own=True)


@admin_required
def upload_person_photos(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    return _upload_page(request, person, back=person.get_absolute_url(), own=False)


def _upload_page(request: HttpRequest, person: Person, back: str, own: bool) -> HttpResponse:
    left_out, doubted = [], []
    if request.method == "POST":
        try:
            outcome = _receive(request, person, own)
        except OperationRejectedError as error:
            messages.error(request, str(error))
        else:
            left_out, doubted = outcome.skipped, _list_doubted_files(request, person, outcome)
            if accepted_count := len(outcome.saved) - len(doubted):
                messages.success(request, f"Added {format_count(accepted_count, 'photo')}.")
            if outcome.saved and not own:
                record_audit_entry(request.user, f"Added {format_count(len(outcome.saved), 'photo')} to", person)
            if not left_out and not doubted:
                return redirect(back)
    context = {
        "person": person,
        "is_own": own,
        "return_url": back,
        "skipped_files": left_out,
        "quarantined_files": doubted,
        "remaining_capacity": min(MAX_PHOTOS_PER_PERSON - person.photos.count(), settings.DATA_UPLOAD_MAX_NUMBER_FILES),
        "max_bytes": MAX_FILE_BYTES,
    }
    return render(request, "enrolment/upload.html", context)


def _list_doubted_files(request: HttpRequest, person: Person, outcome: UploadResult) -> list[tuple[str, str]]:
    """The name of each file that was quarantined, and as much of the reason as the uploader may know."""
    if request.user.is_staff:
        return [
            (name, describe_review_reason(photo.review_reason)) for name, photo in outcome.saved if photo.is_quarantined
        ]
    waiting_ids = get_disclosed_quarantine_ids(person)
    return [(name, describe_to_owner(photo.review_reason)) for name, photo in outcome.saved if photo.pk in waiting_ids]


def _receive(request: HttpRequest, person: Person, own: bool) -> UploadResult:
    files = [(file.name or "", file.file) for file in request.FILES.getlist("photos") if file.file]
    if not files:
        raise OperationRejectedError("Choose at least one photo.")
    if not request.user.is_staff and is_rate_limited(request, "upload", "20/m", key="user"):
        raise OperationRejectedError("That is a lot of uploads at once. Wait a minute and try again.")
    return add_uploads(person, files, Contributor.OWNER if own else Contributor.ADMIN)
