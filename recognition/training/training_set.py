"""What a version is trained on."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from uuid import UUID

from gallery.audience import Audience, get_audiences
from gallery.models import Erasure, Person, Photo, ReviewReason, SiteSettings
from gallery.revisions import lock_gallery, record_change
from recognition.evaluation.holdout import HoldoutReport, evaluate_holdout
from recognition.training.model_store import DescriptorSpec, ModelStore
from recognition.training.photo_embeddings import PersonEmbeddings, load_person_embeddings
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.numeric.arrays import Floats
from recognition.vision.outliers import find_outliers


@dataclass(frozen=True)
class TrainingSet:
    """The approved people's photos at one revision, without those held for review."""

    spec: DescriptorSpec
    descriptor: Descriptor
    model_fingerprint: str  # that of the default descriptor, which stands for the whole pretrained model
    revision: int
    target_fpir: float
    embeddings_by_person: dict[int, PersonEmbeddings]
    person_id_sets: list[list[int]]  # each different, non-empty set of people that some viewer sees

    @cached_property
    def digests(self) -> list[str]:
        """For each circle, a hash of all that its space depends on."""
        model = f"{self.model_fingerprint} {self.spec.name} {self.spec.onnx_checksum}".encode()
        own = {
            pk: b"%d:" % pk + b"".join(id.bytes for id in person_embeddings.photo_ids)
            for pk, person_embeddings in self.embeddings_by_person.items()
        }
        return [
            hashlib.sha256(model + b"".join(own[pk] for pk in circle)).hexdigest() for circle in self.person_id_sets
        ]

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.digests} {self.target_fpir}".encode()).hexdigest()

    @property
    def packed_photo_ids(self) -> bytes:
        return b"".join(
            photo_id.bytes
            for person_embeddings in self.embeddings_by_person.values()
            for photo_id in person_embeddings.photo_ids
        )

    def get_embeddings(self, people: Iterable[int]) -> dict[int, Floats]:
        return {pk: self.embeddings_by_person[pk].embeddings for pk in people}

    def evaluate_holdout(self, fitted_ids: set[int] | None = None) -> HoldoutReport:
        capture_sessions = {
            pk: person_embeddings.capture_session_ids for pk, person_embeddings in self.embeddings_by_person.items()
        }
        return evaluate_holdout(
            self.descriptor,
            self.get_embeddings(self.embeddings_by_person),
            capture_sessions,
            self.target_fpir,
            fitted_ids,
        )

    def is_stale(self) -> bool:
        """Whether anyone in it has since been erased, or has lost one of its photos."""
        erased = Erasure.objects.filter(revision__gt=self.revision).values_list("person_id", flat=True)
        changed = Person.objects.filter(revision__gt=self.revision)
        kept = set(Photo.objects.filter(person__in=changed).values_list("person_id", "pk"))
        touched = self.embeddings_by_person.keys() & {*erased, *changed.values_list("pk", flat=True)}
        return any((pk, photo_id) not in kept for pk in touched for photo_id in self.embeddings_by_person[pk].photo_ids)


def build_training_set(store: ModelStore, spec: DescriptorSpec, progress: Callable[[float], None]) -> TrainingSet:
    """Reads the gallery, and holds back for review the photos that do not fit their person."""
    site, descriptor = SiteSettings.load(), store.load_descriptor(spec)
    outlier_descriptor = store.get_outlier_descriptor(descriptor)
    rows = Person.objects.values_list("pk", "approved", "visibility", "origin")
    seen_by = {pk: get_audiences(approved, visibility, origin) for pk, approved, visibility, origin in rows}
    vouched_for = set(Photo.objects.filter(is_reviewed=True).values_list("pk", flat=True))
    were_outliers = set(Photo.objects.filter(review_reason=ReviewReason.OUTLIER).values_list("pk", flat=True))
    embeddings_by_person, outliers = {}, set[UUID]()
    for done, (pk, person_embeddings) in enumerate(load_person_embeddings(Person.objects.all(), descriptor)):
        progress(min(done / max(len(seen_by), 1), 1))
        held_otherwise = person_embeddings.is_quarantined & ~person_embeddings.get_mask(were_outliers)
        # Earlier outliers are judged again with the rest: a new sitting, or a move, may have cleared them.
        outlier_mask = (
            find_outliers(descriptor, person_embeddings.embeddings)
            if outlier_descriptor is descriptor
            else person_embeddings.get_mask(_find_outlier_ids(pk, outlier_descriptor))
        )
        odd = outlier_mask & ~held_otherwise & ~person_embeddings.get_mask(vouched_for)
        outliers.update(compress(person_embeddings.photo_ids, odd))
        usable = person_embeddings.drop_rows(odd | held_otherwise)
        if seen_by.get(pk) and usable.photo_ids:
            embeddings_by_person[pk] = usable
    _mark(list(outliers - were_outliers), ReviewReason.OUTLIER)
    _mark(list(were_outliers - outliers), "")
    circles = dict.fromkeys(
        tuple(pk for pk in embeddings_by_person if audience in seen_by[pk]) for audience in Audience
    )
    return TrainingSet(
        spec,
        descriptor,
        store.descriptors.default.fingerprint,
        site.revision,
        site.stranger_rate,
        embeddings_by_person,
        [list(ids) for ids in circles if ids],
    )


def _find_outlier_ids(person_id: int, descriptor: Descriptor) -> set[UUID]:
    embeddings_by_person = load_person_embeddings(Person.objects.filter(pk=person_id), descriptor)
    return {
        pk
        for _, person_embeddings in embeddings_by_person
        for pk in compress(person_embeddings.photo_ids, find_outliers(descriptor, person_embeddings.embeddings))
    }


def _mark(photo_ids: list[UUID], flag: str) -> None:
    """Flags and holds the photos or, with no flag, lets them go."""
    for start in range(0, len(photo_ids), 500):
        with lock_gallery():
            photos = Photo.objects.filter(pk__in=photo_ids[start : start + 500], is_reviewed=False)
            photos.update(review_reason=flag, is_quarantined=bool(flag))
            record_change(set(photos.values_list("person_id", flat=True)))
