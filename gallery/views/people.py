"""The admins' pages about people."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from gallery import people, photos, review
from gallery.access import admin_required
from gallery.admins import is_last_admin, set_admin
from gallery.audit import record_audit_entry
from gallery.erasure import erase_on_request
from gallery.errors import OperationRejectedError
from gallery.forms import PersonEditForm, PersonForm
from gallery.models import Origin, Person, Photo
from gallery.queries import group_photos_by_session, search_people
from gallery.revisions import lock_gallery
from gallery.stale_forms import check_unmodified, lock_for_post
from gallery.views.photo_deletion import handle_photo_deletion

PEOPLE_PER_PAGE = 36


@admin_required
def list_people(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    page = Paginator(search_people(query), PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "gallery/people.html", {"page": page, "query": query})


@admin_required
def add_person(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid():
        with lock_gallery():
            person = people.create_person(origin=Origin.ADMIN, **form.cleaned_data)
            record_audit_entry(request.user, "Added", person)
        return redirect("upload_for", person.pk)
    return render(request, "gallery/add_person.html", {"form": form})


@admin_required
def edit_person(request: HttpRequest, person_id: int) -> HttpResponse:
    with lock_for_post(request):
        person = get_object_or_404(Person.objects.select_related("user"), pk=person_id)
        form = PersonEditForm(person, request.POST or None)
        if form.is_valid():
            changes = form.get_changes()
            people.set_details(person, **changes)
            for field in changes:
                record_audit_entry(request.user, f"Changed the {field} of", person)
            form.report_outcome(request)
            return redirect(person)
    return render(
        request,
        "gallery/person.html",
        {"person": person, "form": form, "capture_sessions": group_photos_by_session(person)},
    )


@admin_required
@require_POST
def delete_photos(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)

    def delete_and_audit(ticked: QuerySet[Photo]) -> int:
        with lock_gallery():
            if count := photos.delete_photos(ticked):
                review.clear_resolved_review_reason(person)
                record_audit_entry(request.user, f"Deleted {count} photo{pluralize(count)} of", person)
            return count

    return handle_photo_deletion(request, person, delete_and_audit, person.get_absolute_url())


@admin_required
def erase_person(request: HttpRequest, person_id: int) -> HttpResponse:
    if request.method != "POST":
        person = get_object_or_404(Person, pk=person_id)
        return render(request, "gallery/erase.html", {"person": person, "keeps_account": is_last_admin(person.user)})
    try:
        with lock_gallery():
            if not (remaining := Person.objects.filter(pk=person_id).first()):
                messages.warning(request, "That person had already been erased, or merged into someone else.")
                return redirect("people")
            check_unmodified(request, remaining)
            record_audit_entry(request.user, "Erased", remaining)
            suspended_count = erase_on_request(remaining)
    except OperationRejectedError as error:
        messages.error(request, str(error))
        return redirect("erase", person_id)
    messages.success(request, "Erased.")
    if suspended_count:
        messages.warning(request, "Another record seems to show the same face, and is suspended. See the review queue.")
    return redirect("people")


@admin_required
@require_POST
def set_role(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    promote = request.POST.get("role") == "admin"
    if person.user is None or (promote and not person.approved):
        messages.error(request, "Only an approved person with an account can be an admin.")
        return redirect(person)
    try:
        with lock_gallery():
            set_admin(person.user, promote)
            record_audit_entry(request.user, "Gave admin rights to" if promote else "Took admin rights from", person)
    except OperationRejectedError as error:
        messages.error(request, str(error))
        return redirect(person)
    messages.success(request, f"{person.name} is {'now' if promote else 'no longer'} an admin.")
    return redirect("me" if person.user == request.user else person)
