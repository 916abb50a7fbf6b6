"""The admins' pages for moving photos and merging people."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from gallery.access import admin_required
from gallery.audience import Audience
from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from gallery.models import Person
from gallery.people import UnconfirmedAccountDeletionError
from gallery.queries import get_selected_photos, parse_integers, search_people
from gallery.revisions import lock_gallery
from gallery.stale_forms import check_unmodified
from recognition.enrolment.duplicates import find_duplicate_records
from recognition.enrolment.screening import Contributor, Screener
from recognition.enrolment.transfers import merge_people, transfer_photos
from recognition.reporting import format_count

MAX_DISPLAYED_TARGETS = 12


@admin_required
@require_POST
def move_photos(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    ticked = get_selected_photos(person, request.POST.getlist("photo"))
    if not ticked.exists():
        messages.warning(request, "Tick the photos to move first.")
        return redirect(person)
    if target := _get_chosen_target(request, person):
        try:
            screener = Screener.load(Contributor.ADMIN)
            with lock_gallery():
                moved = f"Moved {format_count(ticked.count(), 'photo')}"
                verdicts = transfer_photos(screener, ticked, person, target)
                record_audit_entry(request.user, f"{moved} from #{person.pk} to", target)
        except OperationRejectedError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"{moved} to {target.name}.")
            warn_of_quarantine(request, len(verdicts))
            return redirect(target)
    return _render_target_choice(request, "gallery/move.html", person, photos=ticked.only("pk", "person"))


@admin_required
def merge_person(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    if target := _get_chosen_target(request, person):
        try:
            screener = Screener.load(Contributor.ADMIN)
            with lock_gallery():
                check_unmodified(request, person, target)
                record_audit_entry(request.user, f"Merged #{person.pk} into", target)
                verdicts = merge_people(screener, person, target, delete_account="delete_account" in request.POST)
        except UnconfirmedAccountDeletionError:
            return render(request, "gallery/merge_accounts.html", {"person": person, "target": target})
        except OperationRejectedError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"Merged into {target.name}.")
            warn_of_quarantine(request, len(verdicts))
            return redirect(target)
    return _render_target_choice(request, "gallery/merge.html", person)


def warn_of_quarantine(request: HttpRequest, photo_count: int) -> None:
    if photo_count:
        photos = format_count(photo_count, "photo")
        messages.warning(request, f"{photos} may show someone else, and will not be used until you review that.")


def _get_chosen_target(request: HttpRequest, person: Person) -> Person | None:
    if "search" in request.POST:
        return None
    return Person.objects.exclude(pk=person.pk).filter(pk__in=parse_integers(request.POST.getlist("target"))).first()


def _render_target_choice(request: HttpRequest, template: str, person: Person, **context: object) -> HttpResponse:
    query = request.POST.get("q", "").strip()
    lookalike_id = person.duplicate_candidate_id or next(iter(find_duplicate_records(person.pk, Audience.ADMINS)), 0)
    lookalike_first = Case(When(pk=lookalike_id, then=0), default=1)
    others = search_people(query).exclude(pk=person.pk).order_by(lookalike_first, "normalised_name", "pk")
    page = Paginator(others, MAX_DISPLAYED_TARGETS).page(1)
    return render(
        request,
        template,
        {"person": person, "duplicate_candidate_id": lookalike_id, "query": query, "page": page, **context},
    )
