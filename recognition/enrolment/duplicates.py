"""Searches the gallery for other records of a person's face."""

import math
from collections.abc import Container
from dataclasses import dataclass
from functools import cache
from itertools import compress
from uuid import UUID

from gallery.audience import Audience, get_audiences
from gallery.errors import OperationRejectedError
from gallery.models import Origin, Person
from recognition.index.snapshots import GallerySnapshot
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import PersonEmbeddings, backfill_embeddings
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.verification import group_by_matching_identity

# When this share of a batch matches someone, the rest of it shows the same face less clearly.
WHOLE_BATCH_FRACTION = 0.25
# In z units past the threshold: one such photo is enough. Among thousands, a few pass the threshold itself by chance.
CLEAR_MATCH_MARGIN = 0.5
# Of one person's photos, for the majority vote that runs on each view of their page and for each imported person.
MAX_PROBE_COUNT = 3


@dataclass(frozen=True)
class Duplicate:
    person_id: int  # the other record
    photo_ids: set[UUID]  # the screened photos that show its face


# After an upgrade, a face that has no embedding yet would go unnoticed. An upgrade restarts every process.
backfill_embeddings_once = cache(backfill_embeddings)


def load_gallery(descriptor: Descriptor) -> GallerySnapshot:
    """The committed gallery: call it before the transaction's first change. Raises OperationRejectedError."""
    backfill_embeddings_once(get_runtime().model_store, descriptor)
    snapshot = get_runtime().gallery_cache.refresh_snapshot()
    if snapshot.descriptor.fingerprint != descriptor.fingerprint:
        raise OperationRejectedError("The site has just changed how it describes faces. Please try again.")
    return snapshot


def find_duplicate_candidates(gallery: GallerySnapshot, person: Person, batch: PersonEmbeddings) -> list[Duplicate]:
    """The person whom `batch` matches better than it matches `person`, if there is one."""
    matches = group_by_matching_identity(gallery.get_matcher(Audience.ADMINS), batch.embeddings, claimed_id=person.pk)
    if not matches and not (person.approved and person.user_id):  # a newcomer cannot hold back a member's photos
        candidates = group_by_matching_identity(gallery.screening_matcher, batch.embeddings)
        matches = {
            pk: found for pk, found in candidates.items() if pk != person.pk and not gallery.records[pk].audiences
        }
    if not matches:
        return []
    photo_ids = {batch.photo_ids[index] for indices in matches.values() for index in indices}
    is_whole_batch = len(photo_ids) >= WHOLE_BATCH_FRACTION * len(batch.photo_ids)
    return [Duplicate(next(iter(matches)), set(batch.photo_ids) if is_whole_batch else photo_ids)]


def find_privacy_conflicts(
    gallery: GallerySnapshot, person: Person, person_embeddings: PersonEmbeddings, exempt_ids: Container[int]
) -> list[Duplicate]:
    """The people whom `person`'s photos would name against their choice.

    It needs more evidence than `find_duplicate_candidates`.
    `album` holds the earlier photos too, since the API adds one at a time.
    """
    matches = group_by_matching_identity(gallery.screening_matcher, person_embeddings.embeddings)
    others = [
        other
        for other in Person.objects.filter(pk__in=matches.keys() - {person.pk})
        if other.pk not in exempt_ids and _could_expose(person, other)
    ]
    if not others:
        return []
    is_reviewed = person_embeddings.get_mask(set(person.photos.filter(is_reviewed=True).values_list("pk", flat=True)))
    duplicates = []
    for other in others:
        indices = matches[other.pk]
        if is_reviewed[indices].any():  # an admin has accepted this likeness
            continue
        if 2 * len(indices) > len(person_embeddings.photo_ids):  # the rest show the same face less clearly
            duplicates.append(Duplicate(other.pk, set(compress(person_embeddings.photo_ids, ~is_reviewed))))
        elif other.pk in group_by_matching_identity(
            gallery.screening_matcher, person_embeddings.embeddings[indices], CLEAR_MATCH_MARGIN
        ):
            duplicates.append(Duplicate(other.pk, {person_embeddings.photo_ids[index] for index in indices}))
    return duplicates


def _could_expose(person: Person, other: Person) -> bool:
    """Whoever signed up may hide at any moment, and a second record would not follow them."""
    shown_to, allowed = (get_audiences(True, each.visibility, each.origin) for each in (person, other))
    return other.origin == Origin.SELF or not shown_to <= allowed


def find_duplicate_records(person_id: int, audience: Audience) -> dict[int, str]:
    """The names, by id, of those whom `audience` may see and most of the person's photos match.

    A camera that knows two records of one face names neither.
    """
    gallery = get_runtime().gallery_cache.refresh_snapshot()
    record = gallery.records.get(person_id)
    if record is None or record.all_embeddings is None:
        return {}
    probes = record.all_embeddings[:: math.ceil(len(record.all_embeddings) / MAX_PROBE_COUNT)]
    matches = group_by_matching_identity(gallery.get_matcher(audience), probes)
    return {pk: gallery.names[pk] for pk, found in matches.items() if pk != person_id and 2 * len(found) > len(probes)}
