"""Moves and merges. Photos that change hands are screened like new ones."""

from dataclasses import replace

from django.db.models import QuerySet

from gallery import people
from gallery.models import Person, Photo
from gallery.photos import move_photos
from gallery.review import clear_resolved_review_reason, release_identity_quarantine
from gallery.revisions import lock_gallery
from recognition.enrolment.screening import Contributor, QuarantineReasons, Screener
from recognition.index.snapshots import GallerySnapshot
from recognition.training.photo_embeddings import load_person_embeddings


def transfer_photos(screener: Screener, photos: QuerySet[Photo], source: Person, target: Person) -> QuarantineReasons:
    """Moves `photos` of `source` to `target`. Raises OperationRejectedError."""
    with lock_gallery():
        photo_ids = list(photos.values_list("pk", flat=True))
        release_identity_quarantine(photos)
        move_photos(Photo.objects.filter(pk__in=photo_ids), target)
        clear_resolved_review_reason(source)
        return _reload_person(screener, source.pk).screen_photos(target, photo_ids)


def merge_people(
    screener: Screener, source: Person, target: Person, *, delete_account: bool = False
) -> QuarantineReasons:
    """Like `gallery.people.merge`. Raises OperationRejectedError."""
    with lock_gallery():
        halves = Person.objects.filter(pk__in=[source.pk, target.pk])
        # An approved face is the one to compare with, whichever way round the merge goes.
        approved_ids = list(halves.filter(approved=True).values_list("pk", flat=True))
        screened_id = target.pk if approved_ids == [source.pk] else source.pk
        photo_ids = set(Photo.objects.filter(person=screened_id).values_list("pk", flat=True))
        if screener.contributor is Contributor.ADMIN:
            photo_ids |= release_identity_quarantine(Photo.objects.filter(person__in=halves))
        people.merge_records(source, target, delete_account=delete_account)
        clear_resolved_review_reason(target)
        return _reload_person(screener, source.pk).screen_photos(target, photo_ids)


def _reload_person(screener: Screener, person_id: int) -> Screener:
    """Otherwise the photos would match the person whom they have just left."""
    stale = screener.gallery
    if person_id not in stale.records:
        return screener
    record = replace(stale.records[person_id], active_embeddings=None, all_embeddings=None)
    for _, person_embeddings in load_person_embeddings(Person.objects.filter(pk=person_id), stale.descriptor):
        record = replace(
            record,
            active_embeddings=person_embeddings.drop_rows(person_embeddings.is_quarantined).embeddings,
            all_embeddings=person_embeddings.embeddings,
        )
    records = {**stale.records, person_id: record}
    gallery = GallerySnapshot(stale.revision, stale.descriptor, stale.target_fpir, stale.transforms, records)
    gallery.reuse_matchers(stale)
    return replace(screener, gallery=gallery)
