"""Whom an imported directory shows: several people, someone imported before, or someone new."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from django.db.models import QuerySet

from gallery.models import Origin, Person, Photo, SiteSettings
from gallery.photos import MAX_PHOTOS_PER_PERSON
from recognition.enrolment.screening import cluster_photos
from recognition.enrolment.store import UnsavedPhoto
from recognition.training.photo_embeddings import load_person_embeddings
from recognition.vision.numeric.arrays import Integers
from recognition.vision.verification import (
    are_different_people,
    find_inconsistent_samples,
    find_unverified_samples,
    has_many_identities,
)

MIXED_SUBDIRECTORIES = (
    "The folders inside it seem to show different people. If they do, import the folder that holds theirs. "
    "If it is one person, put one of their photos directly in it."
)
MIXED_PHOTOS = (
    "Its photos seem to show different people. If they do, give each person a folder. "
    "If it is one person, add them under Manage, People."
)


def get_mixture_reason(directory: Path, drafts_by_file: Mapping[Path, Sequence[UnsavedPhoto]]) -> str | None:
    """Why `directory` is not one person's, as when an archive unpacks one level deeper than expected."""
    drafts_by_parent: dict[Path, list[UnsavedPhoto]] = defaultdict(list)
    for path, unsaved_photos in drafts_by_file.items():
        # Clustering takes cubic time, and each video gives many drafts.
        drafts_by_parent[path.parent] += unsaved_photos[: max(MAX_PHOTOS_PER_PERSON // len(drafts_by_file), 1)]
    if own_drafts := drafts_by_parent.get(directory):
        return MIXED_PHOTOS if len(own_drafts) > 2 and has_many_identities(_label_drafts(own_drafts)) else None
    groups = list(drafts_by_parent.values())
    if not groups:
        return None
    labels = _label_drafts([unsaved_photo for unsaved_photos in groups for unsaved_photo in unsaved_photos])
    if are_different_people(np.split(labels, list(accumulate(map(len, groups)))[:-1])):
        return MIXED_SUBDIRECTORIES
    return MIXED_PHOTOS if has_many_identities(labels) else None


def _label_drafts(unsaved_photos: Sequence[UnsavedPhoto]) -> Integers:
    return cluster_photos(
        [unsaved_photo.photo for unsaved_photo in unsaved_photos],
        np.array([unsaved_photo.embedding for unsaved_photo in unsaved_photos]),
    )


def get_imported_people() -> QuerySet[Person]:
    return Person.objects.filter(origin=Origin.IMPORT, user=None).order_by("pk")


def find_earlier_import(name: str, photo_counts: Counter[int]) -> Person | None:
    """The person who was imported from this directory, given how many photos each person has from its files.

    Having been moved one of its photos does not make it theirs.
    """
    people = sorted(get_imported_people().filter(pk__in=photo_counts), key=lambda person: -photo_counts[person.pk])
    renamed = (person for person in people if 2 * photo_counts[person.pk] > person.photos.count())
    return next((person for person in people if person.name == name), None) or next(renamed, None)


def find_same_name_record(name: str, unsaved_photos: Sequence[UnsavedPhoto], visibility: str) -> Person | None:
    """The imported person called `name` whose face most of `drafts` show. `visibility` is what the import asks for."""
    namesakes = get_imported_people().filter(name=name)
    return next((person for person in namesakes if _has_face(person, unsaved_photos, visibility)), None)


def _has_face(person: Person, unsaved_photos: Sequence[UnsavedPhoto], visibility: str) -> bool:
    descriptor, embeddings = (
        unsaved_photos[0].descriptor,
        np.array([unsaved_photo.embedding for unsaved_photo in unsaved_photos]),
    )
    person_embeddings = dict(load_person_embeddings(Person.objects.filter(pk=person.pk), descriptor)).get(person.pk)
    if person_embeddings is None:
        return person.visibility == visibility
    if not person_embeddings.is_quarantined.all():
        person_embeddings = person_embeddings.drop_rows(person_embeddings.is_quarantined)
    if person.visibility == visibility:
        stored = Photo.objects.in_bulk(person_embeddings.photo_ids)
        photos = [
            *(stored[pk] for pk in person_embeddings.photo_ids),
            *(unsaved_photo.photo for unsaved_photo in unsaved_photos),
        ]
        labels = cluster_photos(photos, np.concatenate([person_embeddings.embeddings, embeddings]))
        is_other_face = find_inconsistent_samples(labels, is_trusted=np.arange(len(photos)) < len(stored))
    else:  # a mistake would show one of two people to viewers who must not see them, so it takes a 1:1 match
        is_other_face = find_unverified_samples(
            descriptor, embeddings, person_embeddings.embeddings, SiteSettings.load().stranger_rate
        )
    return bool(2 * is_other_face.sum() < len(unsaved_photos))
