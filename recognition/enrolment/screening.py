"""The one step through which photos join a person: one person is one face, and one face is one person.

    screener = Screener.load(Contributor.ADMIN)
    with lock_gallery():
        ...  # save the photos with their embeddings, or move them
        reasons = screener.screen_photos(person, photo_ids)

For new photos, `store.add_crops` and `store.save_photos` do all of that.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress
from uuid import UUID

import numpy as np

from gallery.models import Person, Photo, ReviewReason
from gallery.review import mark_for_review, quarantine_photos
from gallery.revisions import lock_gallery
from recognition.enrolment.duplicates import find_duplicate_candidates, find_privacy_conflicts, load_gallery
from recognition.index.snapshots import GallerySnapshot
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import PersonEmbeddings, compute_photo_embedding, load_person_embeddings
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.numeric.arrays import Floats, Integers
from recognition.vision.verification import cluster_samples, find_inconsistent_samples, find_unverified_samples

type QuarantineReasons = dict[UUID, ReviewReason]  # why each quarantined photo is; an accepted one has no entry


class Contributor(Enum):
    """Who adds the photos."""

    OWNER = auto()  # the person themselves. Once approved, they may add only the face that was approved.
    ADMIN = auto()
    BULK = auto()  # an import or an API key. Of the duplicates, only those that expose someone are quarantined.


@dataclass(frozen=True)
class Screener:
    contributor: Contributor
    gallery: GallerySnapshot
    exempt_ids: Container[int] = ()  # hidden people whom a bulk contributor is about to make public

    @classmethod
    def load(cls, contributor: Contributor, descriptor: Descriptor | None = None) -> Screener:
        """Call it before the transaction's first change.

        Raises OperationRejectedError if `descriptor` is no longer the active one.
        """
        return cls(contributor, load_gallery(descriptor or get_runtime().model_store.get_active_descriptor()))

    def screen_photos(self, person: Person, photo_ids: Collection[UUID]) -> QuarantineReasons:
        """Quarantines those of `photo_ids` that an admin must review. Call it in the transaction that added them."""
        with lock_gallery() as site:
            # Read under the lock: they may have been approved while these photos were on their way.
            person = Person.objects.select_related("user").get(pk=person.pk)
            if person.review_reason == ReviewReason.ERASED_FACE:
                return _quarantine(person, dict.fromkeys(photo_ids, ReviewReason.ERASED_FACE))
            if (albums := self._load_album_and_batch(person, photo_ids)) is None:
                return {}
            person_embeddings, batch = albums
            verdicts = self._flag_duplicates(person, person_embeddings, batch)
            # These overwrite the first, so that what an owner is told depends on nobody else in the gallery.
            is_member = person.approved and not (person.user and person.user.is_staff)
            if self.contributor is Contributor.OWNER and is_member and site.require_approval:
                verdicts |= self._find_unverified(person, person_embeddings, batch, site.stranger_rate)
                person.photos.filter(pk__in=set(batch.photo_ids) - verdicts.keys()).update(is_auto_approved=True)
            else:
                verdicts |= self._find_inconsistent(person, person_embeddings, batch)
            return _quarantine(person, verdicts)

    def screen_publication(self, person: Person) -> QuarantineReasons:
        """Quarantines the photos that expose someone now that `person` is visible to more viewers."""
        albums = self._load_album_and_batch(person, set(person.photos.values_list("pk", flat=True)))
        return _quarantine(person, self._flag_duplicates(person, *albums)) if albums else {}

    def _load_album_and_batch(
        self, person: Person, photo_ids: Collection[UUID]
    ) -> tuple[PersonEmbeddings, PersonEmbeddings] | None:
        """All of the person's photos, and those of `photo_ids` that are not quarantined yet. None if there are none."""
        for _, person_embeddings in load_person_embeddings(
            Person.objects.filter(pk=person.pk), self.gallery.descriptor
        ):
            if (
                batch := person_embeddings.drop_rows(
                    person_embeddings.is_quarantined | ~person_embeddings.get_mask(set(photo_ids))
                )
            ).photo_ids:
                return person_embeddings, batch
        return None

    def _flag_duplicates(
        self, person: Person, person_embeddings: PersonEmbeddings, batch: PersonEmbeddings
    ) -> QuarantineReasons:
        if self.contributor is Contributor.BULK:
            duplicates = find_privacy_conflicts(self.gallery, person, person_embeddings, self.exempt_ids)
        else:
            duplicates = find_duplicate_candidates(self.gallery, person, batch)
        verdicts: QuarantineReasons = {}
        for duplicate in duplicates:
            if photo_ids := duplicate.photo_ids.intersection(batch.photo_ids):
                mark_for_review(person.pk, ReviewReason.LOOKALIKE, duplicate.person_id)
                verdicts |= dict.fromkeys(photo_ids, ReviewReason.LOOKALIKE)
        return verdicts

    def _find_unverified(
        self, person: Person, person_embeddings: PersonEmbeddings, batch: PersonEmbeddings, target_fmr: float
    ) -> QuarantineReasons:
        # If photos that were accepted by verification counted too, a face could be changed in small steps.
        unseen_ids = person.photos.filter(is_auto_approved=True).values_list("pk", flat=True)
        approved = person_embeddings.drop_rows(
            person_embeddings.is_quarantined | person_embeddings.get_mask({*unseen_ids, *batch.photo_ids})
        )
        is_unverified = find_unverified_samples(
            self.gallery.descriptor, batch.embeddings, approved.embeddings, target_fmr
        )
        return dict.fromkeys(compress(batch.photo_ids, is_unverified), ReviewReason.UNVERIFIED)

    def _find_inconsistent(
        self, person: Person, person_embeddings: PersonEmbeddings, batch: PersonEmbeddings
    ) -> QuarantineReasons:
        is_excluded = person_embeddings.is_quarantined
        if not person.approved:  # a newcomer is not told which photos are lookalikes, so those must count like any
            lookalikes = person.photos.filter(review_reason=ReviewReason.LOOKALIKE)
            is_excluded = person_embeddings.is_quarantined & ~person_embeddings.get_mask(
                set(lookalikes.values_list("pk", flat=True))
            )
        person_embeddings = person_embeddings.drop_rows(is_excluded)
        if len(person_embeddings.photo_ids) == 1:
            return {}
        photos = Photo.objects.in_bulk(person_embeddings.photo_ids)
        labels = cluster_photos([photos[pk] for pk in person_embeddings.photo_ids], person_embeddings.embeddings)
        is_inconsistent = find_inconsistent_samples(
            labels, is_trusted=~person_embeddings.get_mask(set(batch.photo_ids))
        )
        return dict.fromkeys(compress(person_embeddings.photo_ids, is_inconsistent), ReviewReason.INCONSISTENT)


def cluster_photos(photos: Sequence[Photo], embeddings: Floats) -> Integers:
    """A label for each photo, equal for those of one face. `embeddings` are those of the site's descriptor."""
    store = get_runtime().model_store
    active_descriptor = store.get_active_descriptor()
    descriptor = store.get_outlier_descriptor(active_descriptor)
    if descriptor is not active_descriptor:
        described = (compute_photo_embedding(photo, store.detector, descriptor) for photo in photos)
        embeddings = np.array([np.zeros(descriptor.embedding_size) if each is None else each for each in described])
    return cluster_samples(descriptor, embeddings, [bytes(photo.jpeg) for photo in photos])


def _quarantine(person: Person, verdicts: QuarantineReasons) -> QuarantineReasons:
    ids_by_reason = defaultdict(list)
    for photo_id, reason in verdicts.items():
        ids_by_reason[reason].append(photo_id)
    for reason, photo_ids in ids_by_reason.items():
        quarantine_photos(person, photo_ids, reason)
    return verdicts
