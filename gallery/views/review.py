"""The review queue."""

from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from gallery import review
from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.models import Person, Photo, SiteSettings
from gallery.queries import build_thumbnail_subquery, parse_integers
from gallery.revisions import lock_gallery

PEOPLE_PER_PAGE = 20
# Of an approved person's earlier photos: enough to compare the flagged ones with.
EARLIER_PHOTOS_SHOWN = 4


class ReviewCase(NamedTuple):
    person: Person
    reasons: list[str]
    photos: list[Photo]

    @classmethod
    def from_person(cls, person: Person) -> ReviewCase:
        flagged = [photo for photo in person.photos.all() if photo.review_reason or photo.is_quarantined]
        others = [photo for photo in person.photos.all() if not (photo.review_reason or photo.is_quarantined)]
        reasons = sorted({person.review_reason, *(photo.review_reason for photo in flagged)} - {""})
        return cls(person, reasons, flagged + (others[:EARLIER_PHOTOS_SHOWN] if person.approved else others))


@admin_required
def show_queue(request: HttpRequest) -> HttpResponse:
    revision = SiteSettings.load().revision  # read first, so that it is never newer than the page
    photos = Photo.objects.only("person", "review_reason", "is_quarantined").order_by("created")
    waiting = (
        review.get_people_to_review().select_related("duplicate_candidate").prefetch_related(Prefetch("photos", photos))
    )
    waiting = waiting.annotate(duplicate_thumbnail_id=build_thumbnail_subquery("duplicate_candidate")).order_by("pk")
    page = Paginator(waiting, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    cases = [ReviewCase.from_person(person) for person in page]
    unflagged = [case.person.pk for case in cases if case.photos and not case.reasons]
    context = {"page": page, "cases": cases, "clear_person_ids": unflagged, "revision": revision}
    return render(request, "gallery/review.html", context)


@admin_required
@require_POST
def apply_verdict(request: HttpRequest) -> HttpResponse:
    verdict = request.POST.get("verdict")
    seen = max(parse_integers(request.POST.getlist("revision")), default=0)
    ticked = review.get_people_to_review().filter(pk__in=parse_integers(request.POST.getlist("person")))
    if verdict not in ("approve", "reject") or not ticked.exists():
        messages.warning(request, "Tick the people to approve or reject first.")
        return redirect("review")
    if verdict == "reject" and "confirmed" not in request.POST:
        erased_ids = {person.pk for person in ticked if review.is_erased_by_rejection(person)}
        return render(request, "gallery/reject.html", {"people": ticked, "erased_ids": erased_ids, "revision": seen})

    with lock_gallery():
        # A verdict covers what the admin saw, and not photos or names that came afterwards.
        changed = ticked.filter(revision__gt=seen).count()
        decided = list(ticked.filter(revision__lte=seen))
        done = "Approved" if verdict == "approve" else "Rejected"
        for person in decided:
            record_audit_entry(
                request.user, done if review.is_erased_by_rejection(person) else f"{done} flagged photos of", person
            )
        (review.approve_people if verdict == "approve" else review.reject_people)([person.pk for person in decided])
    if decided:
        messages.success(request, f"{done} {len(decided)} {pluralize(len(decided), 'person,people')}.")
    if changed:
        messages.warning(request, f"{changed} changed while you were looking. Please look again.")
    return redirect("review")
