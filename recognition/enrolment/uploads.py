"""Add a batch of uploaded photos to one person."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from gallery.models import Person, Photo
from gallery.photos import check_photo_capacity
from recognition.decoding import read_uploaded_image
from recognition.enrolment.screening import Contributor, Screener
from recognition.enrolment.selection import crop_single_face
from recognition.enrolment.store import UnsavedPhoto, save_photos
from recognition.media.errors import InvalidMediaError
from recognition.media.images import check_file_size
from recognition.runtime import get_runtime


@dataclass(frozen=True)
class UploadResult:
    saved: list[tuple[str, Photo]]  # each file's name, and its photo, which may be quarantined
    skipped: list[tuple[str, str]]  # each file's name, and why


def add_uploads(person: Person, files: Sequence[tuple[str, IO[bytes]]], contributor: Contributor) -> UploadResult:
    """The usable photos become one capture session.

    Raises OperationRejectedError, before any work, if they would exceed the person's photo limit.
    """
    check_photo_capacity(person, len(files))
    descriptor, capture_session_id = get_runtime().model_store.get_active_descriptor(), uuid.uuid4()
    known = set(person.photos.values_list("digest", flat=True))
    unsaved_photos, names, left_out = [], {}, []
    for name, file in files:
        try:
            check_file_size(file)
            digest = hashlib.sha256(file.read()).hexdigest()
            if digest in known:
                raise InvalidMediaError("This photo has already been added.")
            # It waits for the memory budget, because a 503 in the middle of a batch would discard all of it.
            frame = read_uploaded_image(file, blocking=True).frame
            unsaved_photos.append(
                UnsavedPhoto.from_crop(
                    crop_single_face(frame, get_runtime().detector), descriptor, capture_session_id, digest
                )
            )
            names[digest] = name
            known.add(digest)
        except InvalidMediaError as error:
            left_out.append((name, str(error)))
    saved = save_photos(Screener.load(contributor, descriptor), person, unsaved_photos)
    return UploadResult([(names[photo.digest], photo) for photo in saved], left_out)
