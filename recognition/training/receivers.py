"""What training does when the gallery changes."""

import hashlib
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import Q
from django.dispatch import receiver

from gallery.signals import gallery_changed, pre_merge, pre_photo_delete
from recognition.training.jobs import schedule_retraining
from recognition.training.models import ActiveModel, AudienceTransform, ModelVersion, TrainingPhotos


@receiver(gallery_changed)
def handle_gallery_change(person_ids: list[int], erased: bool, **kwargs: Any) -> None:
    if erased:
        _delete_versions(Q(pk__in=_find_versions_fitted_to(person_ids)))
    schedule_retraining()


@receiver(pre_photo_delete)
def delete_versions_with_photos(photo_ids: list[UUID], **kwargs: Any) -> None:
    """By photo, whoever owned it at the time of training."""
    deleted_ids = {photo_id.bytes for photo_id in photo_ids}
    version_ids = [
        row.version_id
        for row in TrainingPhotos.objects.iterator(chunk_size=1)
        if not deleted_ids.isdisjoint(np.frombuffer(row.photo_ids, "V16").tolist())
    ]
    _delete_versions(Q(pk__in=version_ids) | Q(training_photos=None))


@receiver(pre_merge)
def transfer_versions(source_id: int, target_id: int, **kwargs: Any) -> None:
    """The versions hold the same photos as before. From now on the target's visibility and erasure govern them."""

    def replace_source(person_ids: list[int]) -> list[int]:
        return sorted({target_id if person_id == source_id else person_id for person_id in person_ids})

    version_ids = _find_versions_fitted_to([source_id])
    for pk, people in list(ModelVersion.objects.filter(pk__in=version_ids).values_list("pk", "person_ids")):
        ModelVersion.objects.filter(pk=pk).update(person_ids=replace_source(people))
    for pk, digest, people in list(
        AudienceTransform.objects.filter(version__in=version_ids).values_list("pk", "digest", "person_ids")
    ):
        if source_id in people:
            # Processes cache a fit, its people included, by digest.
            new_digest = hashlib.sha256(f"{digest} {source_id} {target_id}".encode()).hexdigest()
            AudienceTransform.objects.filter(pk=pk).update(digest=new_digest, person_ids=replace_source(people))


def _delete_versions(condition: Q) -> None:
    deleted_count, _ = ModelVersion.objects.filter(condition).only("pk").delete()
    if deleted_count and ActiveModel.load().version_id is None:
        schedule_retraining(immediately=True)


def _find_versions_fitted_to(person_ids: list[int]) -> list[int]:
    id_set = set(person_ids)
    return [pk for pk, people in ModelVersion.objects.values_list("pk", "person_ids") if not id_set.isdisjoint(people)]
