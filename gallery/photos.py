"""Writes to photos."""

from collections.abc import Sequence

from django.db.models import QuerySet

from gallery.decisions.deleted_files import FileRemoval, record_deleted_files
from gallery.decisions.ledger import record_deletions, record_move
from gallery.errors import OperationRejectedError
from gallery.models import Person, Photo
from gallery.revisions import lock_gallery, record_change
from gallery.secure_delete import secure_delete_after_commit
from gallery.signals import pre_photo_delete

MAX_PHOTOS_PER_PERSON = 200


def add_photos(person: Person, photos: Sequence[Photo]) -> list[Photo]:
    """Saves unsaved photos for the person, and returns those that were not there already, going by digest."""
    with lock_gallery():
        known = set(person.photos.values_list("digest", flat=True))
        fresh = []
        for photo in photos:
            if not photo.digest or photo.digest not in known:
                known.add(photo.digest)
                photo.person = person
                fresh.append(photo)
        if fresh:
            check_photo_capacity(person, len(fresh))
            Photo.objects.bulk_create(fresh)
            record_change([person.pk])
        return fresh


def move_photos(photos: QuerySet[Photo], target: Person) -> int:
    with lock_gallery():
        moving = photos.exclude(person=target)
        check_photo_capacity(target, moving.count())
        owners = set(moving.values_list("person_id", flat=True))
        record_move(moving, target)
        count = moving.update(person=target)
        if count:
            record_change({*owners, target.pk})
        return count


def delete_photos(photos: QuerySet[Photo]) -> int:
    with lock_gallery():
        owners = list(photos.values_list("person_id", flat=True))
        if owners:
            prepare_photo_deletion(photos, FileRemoval.PHOTO_DELETED)
            photos.only("pk").delete()
            record_change(set(owners))
            secure_delete_after_commit()
        return len(owners)


def prepare_photo_deletion(photos: QuerySet[Photo], removal: FileRemoval) -> None:
    """Keeps the photos from returning with a restore or an import, and from lasting in what was derived from them."""
    if photo_ids := list(photos.values_list("pk", flat=True)):
        record_deletions(photos)
        record_deleted_files(photos, removal)
        pre_photo_delete.send(sender=Photo, photo_ids=photo_ids)


def check_photo_capacity(person: Person, count: int) -> None:
    if not Person.objects.filter(pk=person.pk).exists():
        raise OperationRejectedError("That person has been erased.")
    if person.photos.count() + count > MAX_PHOTOS_PER_PERSON:
        raise OperationRejectedError(f"A person can have at most {MAX_PHOTOS_PER_PERSON} photos. Delete some first.")
