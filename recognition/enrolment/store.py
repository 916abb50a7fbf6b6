"""Put face crops into the gallery, with their vectors."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from gallery.models import Person, Photo
from gallery.photos import add_photos
from gallery.revisions import lock_gallery
from recognition.enrolment.screening import Contributor, Screener
from recognition.runtime import get_runtime
from recognition.training.models import PhotoEmbedding
from recognition.training.photo_embeddings import build_embedding_row
from recognition.vision.crops import Crop
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.numeric.arrays import Floats
from recognition.vision.pipeline import describe_crop


@dataclass(frozen=True)
class UnsavedPhoto:
    """A photo and its vector, not yet saved. Making one needs no database, so threads can share the work."""

    photo: Photo
    embedding: Floats
    descriptor: Descriptor

    @classmethod
    def from_crop(
        cls, crop: Crop, descriptor: Descriptor, capture_session_id: uuid.UUID, digest: str = ""
    ) -> UnsavedPhoto:
        photo = Photo(
            jpeg=crop.jpeg,
            landmarks=crop.landmarks.tolist(),
            eye_distance=crop.eye_distance,
            capture_session_id=capture_session_id,
            digest=digest,
        )
        return cls(photo, describe_crop(crop, get_runtime().detector, descriptor), descriptor)


def add_crops(person: Person, crops: Sequence[Crop], contributor: Contributor = Contributor.ADMIN) -> list[Photo]:
    """Like `save_photos`, for one sitting. Call it before the transaction's first change, or outside one."""
    screener = Screener.load(contributor)
    return save_photos(screener, person, build_unsaved_photos(crops, screener.gallery.descriptor))


def build_unsaved_photos(crops: Sequence[Crop], descriptor: Descriptor) -> list[UnsavedPhoto]:
    capture_session_id = uuid.uuid4()
    return [UnsavedPhoto.from_crop(crop, descriptor, capture_session_id) for crop in crops]


def save_photos(screener: Screener, person: Person, unsaved_photos: Sequence[UnsavedPhoto]) -> list[Photo]:
    """Saves and screens the drafts in one transaction. Raises OperationRejectedError, and then stores nothing.

    Returns the photos that the person did not have already. A quarantined one has `held` and its reason in `flag`.
    """
    by_id = {unsaved_photo.photo.pk: unsaved_photo for unsaved_photo in unsaved_photos}
    with lock_gallery():
        saved = add_photos(person, [unsaved_photo.photo for unsaved_photo in unsaved_photos])
        fresh = (by_id[photo.pk] for photo in saved)
        PhotoEmbedding.objects.bulk_create(
            build_embedding_row(unsaved_photo.photo.pk, unsaved_photo.descriptor, unsaved_photo.embedding)
            for unsaved_photo in fresh
        )
        verdicts = screener.screen_photos(person, [photo.pk for photo in saved]) if saved else {}
    for photo in saved:
        photo.review_reason, photo.is_quarantined = verdicts.get(photo.pk, ""), photo.pk in verdicts
    return saved
