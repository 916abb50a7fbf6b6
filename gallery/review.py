"""The review queue: new people, and whatever `recognition` has flagged."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q, QuerySet

from gallery.erasure import erase_people
from gallery.models import Person, Photo, ReviewReason
from gallery.photos import delete_photos
from gallery.revisions import lock_gallery, record_change

IDENTITY_REVIEW_REASONS = (
    ReviewReason.LOOKALIKE,
    ReviewReason.UNVERIFIED,
    ReviewReason.INCONSISTENT,
    ReviewReason.OUTLIER,
)


def get_photos_to_review() -> QuerySet[Photo]:
    return Photo.objects.filter(Q(is_quarantined=True) | Q(review_reason__gt=""))


def get_people_to_review() -> QuerySet[Person]:
    return Person.objects.filter(
        Q(approved=False) | Q(review_reason__gt="") | Q(pk__in=get_photos_to_review().values("person"))
    )


def get_disclosed_quarantine_ids(person: Person) -> set[UUID]:
    """The photos that `person` may know to be quarantined. To a newcomer, a lookalike flag would betray a match."""
    waiting = person.photos.filter(is_quarantined=True)
    if not person.approved:
        waiting = waiting.exclude(review_reason=ReviewReason.LOOKALIKE)
    return set(waiting.values_list("pk", flat=True))


def mark_for_review(person_id: int, reason: ReviewReason, duplicate_candidate_id: int | None = None) -> None:
    with lock_gallery():
        duplicate_candidate = (
            Person.objects.filter(pk=duplicate_candidate_id).first() if duplicate_candidate_id else None
        )
        Person.objects.filter(pk=person_id).update(review_reason=reason, duplicate_candidate=duplicate_candidate)


def quarantine_photos(person: Person, photo_ids: Collection[UUID], reason: ReviewReason) -> None:
    with lock_gallery():
        person.photos.filter(pk__in=photo_ids).update(review_reason=reason, is_quarantined=True)
        record_change([person.pk])


def suspend_person(person: Person) -> None:
    """Quarantines all their photos, and any that are added, because the face seems to be that of someone erased."""
    with lock_gallery():
        mark_for_review(person.pk, ReviewReason.ERASED_FACE)
        quarantine_photos(person, list(person.photos.values_list("pk", flat=True)), ReviewReason.ERASED_FACE)


def approve_people(person_ids: Collection[int]) -> None:
    """Approves the people, and keeps their flagged photos."""
    with lock_gallery():
        Person.objects.filter(pk__in=person_ids).update(approved=True, review_reason="", duplicate_candidate=None)
        get_photos_to_review().filter(person__in=person_ids).update(
            review_reason="", is_quarantined=False, is_reviewed=True, is_auto_approved=False
        )
        record_change(person_ids)


def is_erased_by_rejection(person: Person) -> bool:
    return not person.approved or person.review_reason == ReviewReason.ERASED_FACE


def reject_people(person_ids: Collection[int]) -> None:
    """Erases those who were never approved, and those suspended. The others lose only their flagged photos."""
    with lock_gallery():
        people = Person.objects.filter(pk__in=person_ids)
        erase_people([person.pk for person in people if is_erased_by_rejection(person)])
        delete_photos(get_photos_to_review().filter(person__in=person_ids))
        people.update(review_reason="", duplicate_candidate=None)


def release_identity_quarantine(photos: QuerySet[Photo]) -> set[UUID]:
    """For when an admin says whose `photos` are. Returns the ids of those that it released, to be screened again."""
    doubted = photos.filter(review_reason__in=IDENTITY_REVIEW_REASONS)
    photo_ids = set(doubted.values_list("pk", flat=True))
    doubted.update(review_reason="", is_quarantined=False)
    return photo_ids


def clear_resolved_review_reason(person: Person) -> None:
    """A person's flag is about their flagged photos, and has no use once an admin has taken those away."""
    if not get_photos_to_review().filter(person=person).exists():
        Person.objects.filter(pk=person.pk).update(review_reason="", duplicate_candidate=None)
