"""Digests of the files whose photos were deleted, so that an import does not add them again."""

from enum import StrEnum

from django.db.models import QuerySet

from gallery.decisions.ledger import record_decisions
from gallery.models import Photo, PrivacyDecision

FILE_REMOVAL = "file_removal"  # the ledger's attribute


class FileRemoval(StrEnum):
    """The values are stored."""

    PHOTO_DELETED = "photo_deleted"
    PERSON_ERASED = "person_erased"


def record_deleted_files(photos: QuerySet[Photo], removal: FileRemoval) -> None:
    # An imported photo's digest ends with its index in the file. Photos stored by 0.1.0 have no `file_digest`.
    digests = {
        digest.partition("-")[0] for row in photos.values_list("digest", "file_digest") for digest in row if digest
    }
    record_decisions({digest: {FILE_REMOVAL: removal} for digest in digests})


def load_deleted_files() -> dict[str, FileRemoval]:
    """By `Photo.file_digest`, and by `Photo.digest` without its index."""
    entries = PrivacyDecision.objects.filter(attribute=FILE_REMOVAL).values_list("subject", "value")
    return {digest: FileRemoval(value) for digest, value in entries}
