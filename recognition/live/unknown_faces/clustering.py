"""The papers' learning step: an unknown face that keeps returning becomes a cluster that an admin can name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from gallery.errors import OperationRejectedError
from gallery.models import Origin, Person, Photo
from gallery.people import create_person
from gallery.revisions import lock_gallery
from gallery.secure_delete import secure_delete_after_commit
from recognition.enrolment.screening import Contributor, Screener
from recognition.enrolment.store import build_unsaved_photos, save_photos
from recognition.live.models import UnknownFaceCluster, UnknownFaceCrop
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import compute_photo_embedding, load_person_embeddings
from recognition.vision.crops import Crop
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.matching import Matcher
from recognition.vision.pipeline import describe_crop
from recognition.vision.verification import find_matching_identities

# A face that is lost and found again within this time has not come back: it never left.
VISIT_GAP = timedelta(minutes=1)
# Visitors must not be able to fill the disk.
MAX_CLUSTER_COUNT = 200
MAX_CROPS_PER_CLUSTER = 12
# Two people in one cluster would get one name, so clustering is as strict as naming is by default.
CLUSTERING_FPIR = 1 / 200
# When someone enrols or is erased, deleting a lookalike's crops too is the lesser harm.
DELETION_FPIR = 1 / 20


def record_visit(crops: Sequence[Crop]) -> None:
    """Adds one track's crops to the cluster they match, or to a new one."""
    if _is_enrolled(crops):
        return
    embeddings = [_describe(crop) for crop in crops]
    votes = _votes(_matcher_of_strangers(CLUSTERING_FPIR), embeddings)
    likeliest = [pk for pk, count in votes.items() if 2 * count > len(embeddings)]
    with lock_gallery() as site:
        if not site.learn_strangers:
            return
        cluster = UnknownFaceCluster.objects.filter(pk__in=likeliest).first()
        if cluster is None:
            _make_room()
            cluster = UnknownFaceCluster.objects.create()
        elif not _count_visit(cluster):
            return
        for crop, embedding in zip(crops, embeddings, strict=True):
            cluster.crops.create(
                jpeg=crop.jpeg,
                landmarks=np.asarray(crop.landmarks).tolist(),
                eye_distance=crop.eye_distance,
                fingerprint=_descriptor().fingerprint,
                embedding=embedding.tobytes(),
            )
        oldest = list(cluster.crops.order_by("-created").values_list("pk", flat=True)[MAX_CROPS_PER_CLUSTER:])
        if oldest:
            cluster.crops.filter(pk__in=oldest).delete()
            secure_delete_after_commit()


def enrol_cluster(cluster_id: int, name: str, visibility: str, displayed_crop_ids: Collection[str] = ()) -> Person:
    """Turns the cluster into an approved person, with only `displayed_crop_ids` if given.

    Raises OperationRejectedError.
    """
    screener = Screener.load(Contributor.ADMIN)
    with lock_gallery():
        rows = UnknownFaceCrop.objects.filter(cluster=cluster_id).order_by("created")
        crops = [_crop_of(row) for row in rows if not displayed_crop_ids or str(row.pk) in displayed_crop_ids]
        if not crops:
            raise OperationRejectedError("That stranger has already been named, discarded or forgotten.")
        person = create_person(name, origin=Origin.ADMIN, visibility=visibility)
        save_photos(screener, person, build_unsaved_photos(crops, screener.gallery.descriptor))
        UnknownFaceCluster.objects.filter(pk=cluster_id).delete()
        return person


def find_matching_clusters(person_ids: Collection[int]) -> QuerySet[UnknownFaceCluster]:
    matcher = _matcher_of_strangers(DELETION_FPIR)
    alike = {pk for embedding in _iterate_embeddings(person_ids) for pk in find_matching_identities(matcher, embedding)}
    return UnknownFaceCluster.objects.filter(pk__in=alike)


def _iterate_embeddings(person_ids: Collection[int]) -> Iterator[np.ndarray]:
    """Computes only those that are not stored: of photos being added, or under another active descriptor."""
    descriptor = _descriptor()
    for _, person_embeddings in load_person_embeddings(Person.objects.filter(pk__in=person_ids), descriptor):
        yield from person_embeddings.embeddings
    photos = Photo.objects.filter(person__in=person_ids).exclude(embeddings__fingerprint=descriptor.fingerprint)
    for photo in photos.iterator(chunk_size=100):
        if (embedding := compute_photo_embedding(photo, get_runtime().detector, descriptor)) is not None:
            yield embedding


def _is_enrolled(crops: Sequence[Crop]) -> bool:
    """Someone who is hidden from this camera, or not yet approved, looks like a stranger there, but is none."""
    matcher = get_runtime().gallery_cache.refresh_snapshot().screening_matcher
    detector = get_runtime().detector
    return any(find_matching_identities(matcher, describe_crop(crop, detector, matcher.descriptor)) for crop in crops)


def _count_visit(cluster: UnknownFaceCluster) -> bool:
    now = timezone.now()
    returned = now - cluster.last_seen >= VISIT_GAP
    cluster.visit_count += returned
    cluster.last_seen = now
    cluster.save()
    return returned


def _make_room() -> None:
    """Drops those least likely to be named: seen least often, and then longest ago."""
    spare = list(
        UnknownFaceCluster.objects.order_by("-visit_count", "-last_seen").values_list("pk", flat=True)[
            MAX_CLUSTER_COUNT - 1 :
        ]
    )
    if spare:
        UnknownFaceCluster.objects.filter(pk__in=spare).delete()
        secure_delete_after_commit()


def _matcher_of_strangers(target_fpir: float) -> Matcher:
    descriptor = _descriptor()
    embeddings = defaultdict(list)
    for pk, embedding in UnknownFaceCrop.objects.filter(fingerprint=descriptor.fingerprint).values_list(
        "cluster", "embedding"
    ):
        embeddings[pk].append(np.frombuffer(embedding, np.float16))
    clusters = {pk: np.stack(rows) for pk, rows in embeddings.items()}
    return Matcher.build(descriptor, descriptor.space, clusters, target_fpir)


def _votes(matcher: Matcher, embeddings: Iterable[np.ndarray]) -> Counter[int]:
    return Counter(
        person for embedding in embeddings if (person := matcher.identify_embedding(embedding).person_id) is not None
    )


def _descriptor() -> Descriptor:
    """Always the same one, so that clusters outlast a change of the site's descriptor."""
    return get_runtime().model_store.descriptors.default


def _describe(crop: Crop) -> np.ndarray:
    return describe_crop(crop, get_runtime().detector, _descriptor())


def _crop_of(row: UnknownFaceCrop) -> Crop:
    return Crop(bytes(row.jpeg), np.array(row.landmarks), row.eye_distance)
