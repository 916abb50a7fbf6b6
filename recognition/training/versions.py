"""Stored versions: loading, activating and tidying them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from gallery.clock import get_next_timestamp
from gallery.errors import OperationRejectedError
from gallery.revisions import lock_gallery, record_change
from recognition.training.model_store import DescriptorSpec, ModelStore, get_latest_onnx_model
from recognition.training.models import ActiveModel, AudienceTransform, ModelVersion, OnnxModel, PhotoEmbedding
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.whitening import WhiteningTransform

logger = logging.getLogger(__name__)

RETAINED_VERSION_COUNT = 12


@dataclass(frozen=True)
class LoadedTransform:
    digest: str
    person_ids: frozenset[int]
    whitening: WhiteningTransform


def load_transforms(version_id: int, known: Sequence[LoadedTransform] = ()) -> list[LoadedTransform]:
    """A version's spaces, reusing those already loaded. Raises ValueError if one is damaged."""
    fits = AudienceTransform.objects.filter(version=version_id).order_by("pk")
    digests = list(fits.values_list("digest", flat=True))
    loaded = {fitted.digest: fitted for fitted in known}
    if unknown := set(digests) - loaded.keys():
        for fit in fits.filter(digest__in=unknown):
            loaded[fit.digest] = LoadedTransform(
                fit.digest, frozenset(fit.person_ids), WhiteningTransform.from_bytes(bytes(fit.whitening_npz))
            )
    return [loaded[digest] for digest in digests if digest in loaded]


def load_active_transforms(
    store: ModelStore, spec: DescriptorSpec, known: Sequence[LoadedTransform]
) -> list[LoadedTransform]:
    """The spaces of the active version or, if it is damaged, of the last good one before it."""
    if ActiveModel.load().version_id is None:
        return []
    usable = ModelVersion.objects.filter(
        fingerprint=store.load_descriptor(spec).fingerprint,
        onnx_model=spec.onnx_checksum,
        activated__isnull=False,
        is_damaged=False,
    )
    for version_id in usable.order_by("-activated").values_list("pk", flat=True):
        try:
            return load_transforms(version_id, known)
        except ValueError:
            logger.error("Version %s is damaged and is not used. Retrain to replace it.", version_id)
    return []


def validate_version(store: ModelStore, version: ModelVersion) -> bool:
    """Whether this release can serve the version. A damaged one is marked, for the admins to see."""
    try:
        load_transforms(version.pk)
    except ValueError:
        ModelVersion.objects.filter(pk=version.pk).update(is_damaged=True)
        return False
    return version.fingerprint == store.load_descriptor(get_descriptor_spec(version)).fingerprint


def get_descriptor_spec(version: ModelVersion) -> DescriptorSpec:
    return DescriptorSpec(version.descriptor, version.onnx_model_id)


def activate_version(spec: DescriptorSpec, version: ModelVersion | None, rollback_digest: str = "") -> None:
    """Makes cameras use this descriptor, whose vectors should be there already, and this version of it."""
    with lock_gallery():
        activated = get_next_timestamp(ModelVersion.objects.all(), "activated")
        if version and not ModelVersion.objects.filter(pk=version.pk).update(activated=activated):
            raise OperationRejectedError("That version has been removed.")
        ActiveModel(
            pk=1,
            descriptor=spec.name,
            onnx_model_id=spec.onnx_checksum,
            version=version,
            rollback_digest=rollback_digest,
        ).save()
        record_change()


def prune_versions(store: ModelStore, descriptor: Descriptor) -> None:
    """Drops old versions, and the embeddings and ONNX models that the active `descriptor` has replaced."""
    with lock_gallery():
        active_model, newest = ActiveModel.load(), get_latest_onnx_model()
        others = ModelVersion.objects.exclude(pk=active_model.version_id or 0)
        recent = others.order_by("-pk").values_list("pk", flat=True)[: RETAINED_VERSION_COUNT - 1]
        others.exclude(pk__in=list(recent)).delete()
        if newest:
            OnnxModel.objects.exclude(pk__in=[newest.pk, active_model.onnx_model_id or ""]).only("pk").delete()
    fingerprints = {descriptor.fingerprint, store.get_outlier_descriptor(descriptor).fingerprint}
    replaced = list(PhotoEmbedding.objects.exclude(fingerprint__in=fingerprints).values_list("pk", flat=True))
    for start in range(0, len(replaced), 2000):  # in steps, so that other writers get their turn
        PhotoEmbedding.objects.filter(pk__in=replaced[start : start + 2000]).delete()
