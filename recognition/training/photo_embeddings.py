"""Each photo's vector: stored, loaded, and derived again from the crop when the descriptor changes."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from gallery.models import Person, Photo
from gallery.revisions import lock_gallery, record_change
from recognition.parallel import map_in_threads
from recognition.training.model_store import ModelStore
from recognition.training.models import PhotoEmbedding
from recognition.vision.crops import Crop
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import InvalidFrameError
from recognition.vision.numeric.arrays import Booleans, Floats
from recognition.vision.pipeline import describe_crop

logger = logging.getLogger(__name__)

STORED_TYPE = np.dtype("<f2")
# Small enough that other writers wait only milliseconds, and that people come back in steps.
PHOTOS_PER_TRANSACTION = 200
PEOPLE_PER_QUERY = 500


@dataclass(frozen=True)
class PersonEmbeddings:
    """One person's photos, row by row, oldest first."""

    photo_ids: list[UUID]
    capture_session_ids: list[UUID]
    is_quarantined: Booleans
    embeddings: Floats

    def get_mask(self, photo_ids: set[UUID]) -> Booleans:
        return np.array([photo_id in photo_ids for photo_id in self.photo_ids])

    def drop_rows(self, dropped: Booleans) -> PersonEmbeddings:
        if not dropped.any():
            return self
        rows = np.flatnonzero(~dropped)
        photo_ids, capture_sessions = (
            [self.photo_ids[row] for row in rows],
            [self.capture_session_ids[row] for row in rows],
        )
        return PersonEmbeddings(photo_ids, capture_sessions, self.is_quarantined[rows], self.embeddings[rows])


def build_embedding_row(photo_id: UUID, descriptor: Descriptor, embedding: Floats) -> PhotoEmbedding:
    return PhotoEmbedding(
        photo_id=photo_id, fingerprint=descriptor.fingerprint, values=embedding.astype(STORED_TYPE).tobytes()
    )


def load_person_embeddings(people: QuerySet[Person], descriptor: Descriptor) -> Iterator[tuple[int, PersonEmbeddings]]:
    """The albums of those people who have vectors for this descriptor."""
    ids = list(people.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), PEOPLE_PER_QUERY):
        photos = Photo.objects.filter(
            person__in=ids[start : start + PEOPLE_PER_QUERY], embeddings__fingerprint=descriptor.fingerprint
        )
        in_order = photos.order_by("person_id", "created", "pk")
        rows = in_order.values_list("person_id", "pk", "capture_session_id", "is_quarantined", "embeddings__values")
        for person_id, group in groupby(rows, itemgetter(0)):
            _, photo_ids, capture_sessions, held, values = zip(*group, strict=True)
            embeddings = np.frombuffer(b"".join(values), STORED_TYPE).reshape(len(values), descriptor.embedding_size)
            yield person_id, PersonEmbeddings(list(photo_ids), list(capture_sessions), np.array(held), embeddings)


def compute_photo_embedding(photo: Photo, detector: FaceDetector, descriptor: Descriptor) -> Floats | None:
    """The vector of a stored crop, or None if the crop is damaged."""
    crop = Crop(bytes(photo.jpeg), np.array(photo.landmarks), photo.eye_distance)
    try:
        return describe_crop(crop, detector, descriptor)
    except InvalidFrameError:
        logger.error("Photo %s is damaged and is left out.", photo.pk)
        return None


def backfill_embeddings(
    store: ModelStore, descriptor: Descriptor, progress: Callable[[float], None] = lambda share: None
) -> None:
    """Gives every photo a vector for this descriptor. Stopping halfway loses nothing."""
    lacking = Photo.objects.exclude(embeddings__fingerprint=descriptor.fingerprint).order_by("person_id")
    ids = list(lacking.values_list("pk", flat=True))
    for start in range(0, len(ids), PHOTOS_PER_TRANSACTION):
        progress(start / len(ids))
        photos = list(Photo.objects.filter(pk__in=ids[start : start + PHOTOS_PER_TRANSACTION]))
        described = zip(
            photos,
            map_in_threads(lambda photo: compute_photo_embedding(photo, store.detector, descriptor), photos),
            strict=True,
        )
        _save_embeddings(
            store, {photo.pk: embedding for photo, embedding in described if embedding is not None}, descriptor
        )


def _save_embeddings(store: ModelStore, embeddings: dict[UUID, Floats], descriptor: Descriptor) -> None:
    with lock_gallery():
        owners = dict(Photo.objects.filter(pk__in=embeddings).values_list("pk", "person_id"))  # some may be gone by now
        PhotoEmbedding.objects.bulk_create(
            [build_embedding_row(pk, descriptor, embeddings[pk]) for pk in owners], ignore_conflicts=True
        )
        if owners and store.get_active_descriptor().fingerprint == descriptor.fingerprint:
            record_change(set(owners.values()))
