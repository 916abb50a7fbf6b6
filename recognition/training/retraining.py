"""Make a new version, or go back to an earlier one."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from gallery.errors import OperationRejectedError
from recognition.reporting import format_count
from recognition.training.leases import Lease
from recognition.training.model_store import DescriptorSpec, ModelStore
from recognition.training.models import ActiveModel, AudienceTransform, ModelVersion, TrainingPhotos
from recognition.training.photo_embeddings import backfill_embeddings
from recognition.training.training_set import TrainingSet, build_training_set
from recognition.training.versions import activate_version, get_descriptor_spec, prune_versions, validate_version
from recognition.vision.adaptation import adapt


class StaleTrainingSetError(Exception):
    """Someone was erased, or lost a photo, while a version was being fitted to them."""


class UnchangedTrainingSetError(Exception):
    """An automatic retraining found the gallery as the last one left it."""


def retrain_model(lease: Lease, store: ModelStore) -> str:
    """Returns the outcome in words."""
    spec = store.resolve_descriptor(lease.job.descriptor) if lease.job.descriptor else store.get_active_spec()
    while True:
        try:
            outcome = _train(lease, store, spec)
        except StaleTrainingSetError:
            continue
        _finalise_activation(store)
        return outcome


def roll_back_version(lease: Lease, store: ModelStore) -> str:
    version = lease.job.version
    if version is None:
        raise OperationRejectedError("That version has been removed.")
    if not validate_version(store, version):
        raise OperationRejectedError(f"{version} is damaged, or was made by another release. Retrain instead.")
    spec = get_descriptor_spec(version)
    _describe_photos(store, spec, lease.start_stage("Describing photos", 0, 80))
    # This also releases the outliers that only the previous descriptor found.
    training_set = build_training_set(store, spec, lease.start_stage("Looking for outliers", 80, 95))
    with lease.lock_for_commit():
        activate_version(spec, version, rollback_digest=training_set.digest)
    _finalise_activation(store)
    return f"{version} is active."


def _describe_photos(store: ModelStore, spec: DescriptorSpec, on_progress: Callable[[float], None]) -> None:
    selected = store.load_descriptor(spec)
    for descriptor in dict.fromkeys([selected, store.get_outlier_descriptor(selected)]):
        backfill_embeddings(store, descriptor, on_progress)


def _finalise_activation(store: ModelStore) -> None:
    # Photos that arrived during a switch were described with the descriptor before it.
    descriptor = store.get_active_descriptor()
    backfill_embeddings(store, descriptor)
    prune_versions(store, descriptor)


def _train(lease: Lease, store: ModelStore, spec: DescriptorSpec) -> str:
    _describe_photos(store, spec, lease.start_stage("Describing photos", 0, 25))
    started = time.monotonic()
    training_set = build_training_set(store, spec, lease.start_stage("Looking for outliers", 25, 45))
    active = _get_active_version(store, spec)
    if lease.job.automatic and _is_unchanged(training_set, active):
        raise UnchangedTrainingSetError
    if not training_set.embeddings_by_person:
        with lease.lock_for_commit():
            activate_version(spec, None)
        return f"No approved person has photos yet, so there is nothing to train on. The descriptor is {spec.name}."

    with ThreadPoolExecutor(1) as second_core:  # the assessment fits a space of its own, so it need not wait
        assessment = second_core.submit(training_set.evaluate_holdout)
        fits = _fit(training_set, lease)
        lease.start_stage("Measuring accuracy", 65, 80)
        report = assessment.result()
    worse = False
    if active and set(active.person_ids) != training_set.embeddings_by_person.keys():
        lease.start_stage("Comparing with the active version", 80, 95)
        worse = report.is_worse_than(
            training_set.evaluate_holdout(fitted_ids=training_set.embeddings_by_person.keys() & set(active.person_ids))
        )

    version = ModelVersion(
        descriptor=spec.name,
        onnx_model_id=spec.onnx_checksum,
        fingerprint=training_set.descriptor.fingerprint,
        digest=training_set.digest,
        person_ids=list(training_set.embeddings_by_person),
        person_count=len(training_set.embeddings_by_person),
        photo_count=sum(
            len(person_embeddings.photo_ids) for person_embeddings in training_set.embeddings_by_person.values()
        ),
        report=report.as_json(),
        duration_seconds=time.monotonic() - started,
        is_worse=worse,
    )
    return _publish(version, fits, training_set, lease)


def _get_active_version(store: ModelStore, spec: DescriptorSpec) -> ModelVersion | None:
    """The version to beat. A change of descriptor has none: the admin asked for it."""
    version = ActiveModel.load().version
    return version if version and get_descriptor_spec(version) == spec and validate_version(store, version) else None


def _is_unchanged(training_set: TrainingSet, active: ModelVersion | None) -> bool:
    if not training_set.embeddings_by_person:
        return True
    # The newest version counts too: it may have been worse, and so not activated.
    newest = ModelVersion.objects.order_by("pk").values_list("digest", flat=True).last()
    return active is not None and training_set.digest in (active.digest, newest, ActiveModel.load().rollback_digest)


def _fit(training_set: TrainingSet, lease: Lease) -> list[AudienceTransform]:
    progress = lease.start_stage("Adapting the eigenspace", 45, 65)
    fits: list[AudienceTransform] = []
    for people, digest in zip(training_set.person_id_sets, training_set.digests, strict=True):
        progress(len(fits) / len(training_set.person_id_sets))
        space = adapt(training_set.descriptor, training_set.get_embeddings(people))
        fits.append(AudienceTransform(digest=digest, person_ids=people, whitening_npz=space.to_bytes()))
    return fits


def _publish(version: ModelVersion, fits: list[AudienceTransform], training_set: TrainingSet, lease: Lease) -> str:
    with lease.lock_for_commit():
        # Erasure takes the same lock: it either came first and is seen here, or comes later and finds this row.
        if training_set.is_stale():
            raise StaleTrainingSetError
        version.save()
        TrainingPhotos.objects.create(version=version, photo_ids=training_set.packed_photo_ids)
        for fit in fits:
            fit.version = version
            fit.save()
        if version.is_worse and ActiveModel.load().version_id:
            return f"{version} did worse than the active version on held-out photos, so it was not activated."
        activate_version(training_set.spec, version)
    people, photos = format_count(version.person_count, "person", "people"), format_count(version.photo_count, "photo")
    return f"{version} is active: {version.descriptor}, {people}, {photos}."
