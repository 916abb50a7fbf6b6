"""A person's own pages."""

from typing import cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from gallery import people
from gallery.access import person_required
from gallery.admins import is_last_admin
from gallery.audience import get_person
from gallery.erasure import erase_on_request
from gallery.export import export_person
from gallery.forms import CONSENT_TEXT, ConsentForm, OwnDetailsForm
from gallery.models import Person, Photo, SiteSettings
from gallery.photos import delete_photos
from gallery.queries import group_photos_by_session
from gallery.review import get_disclosed_quarantine_ids
from gallery.revisions import lock_gallery
from gallery.stale_forms import lock_for_post
from gallery.views.photo_deletion import handle_photo_deletion


@person_required
def edit_own_person(request: HttpRequest, person: Person) -> HttpResponse:
    with lock_for_post(request):
        person = get_object_or_404(Person, pk=person.pk)  # again, under the lock
        # Otherwise an approved face could take somebody else's name.
        is_name_locked = person.approved and SiteSettings.load().require_approval and not request.user.is_staff
        form = OwnDetailsForm(person, request.POST or None, is_name_locked=is_name_locked)
        if form.is_valid():
            people.set_details(person, **form.get_changes())
            form.report_outcome(request)
            return redirect("me")
    context = {
        "person": person,
        "form": form,
        "capture_sessions": group_photos_by_session(person),
        "quarantined_ids": get_disclosed_quarantine_ids(person),
    }
    return render(request, "gallery/me.html", context)


@login_required
def request_consent(request: HttpRequest) -> HttpResponse:
    """For an account that has no person: one made on the command line, or the last admin after erasure."""
    form = ConsentForm(request.POST or None)
    with lock_gallery():
        if get_person(request.user):
            return redirect("me")
        if form.is_valid():
            details = form.cleaned_data
            people.register_person(cast(User, request.user), details["name"], details["visibility"], CONSENT_TEXT)
            return redirect("enrol")
    return render(request, "gallery/consent.html", {"form": form})


@person_required
@require_POST
def delete_own_photos(request: HttpRequest, person: Person) -> HttpResponse:
    return handle_photo_deletion(request, person, delete_photos, reverse("me"))


@person_required
def download_own_data(request: HttpRequest, person: Person) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="my-facesite-data.zip"'}
    return HttpResponse(export_person(person), content_type="application/zip", headers=headers)


@person_required
def erase_own_person(request: HttpRequest, person: Person) -> HttpResponse:
    keeps_account = is_last_admin(person.user)
    if request.method != "POST":
        return render(request, "gallery/erase.html", {"person": person, "is_own": True, "keeps_account": keeps_account})
    erase_on_request(person)
    if not keeps_account:
        logout(request)
    messages.success(request, "Your name and your face have been erased.")
    return redirect("home")


@login_required
def serve_photo(request: HttpRequest, photo_id: UUID) -> HttpResponse:
    photos = Photo.objects.all() if request.user.is_staff else Photo.objects.filter(person__user=request.user.pk)
    return HttpResponse(bytes(get_object_or_404(photos, pk=photo_id).jpeg), content_type="image/jpeg")
