"""Every way that a stranger's crops are deleted: expiry, learning switched off, enrolment, erasure, discarding."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from gallery.clock import build_expiry_filter
from gallery.models import SiteSettings
from gallery.revisions import lock_gallery
from gallery.secure_delete import secure_delete_after_commit
from gallery.signals import gallery_changed, maintenance_tick
from recognition.live.models import RETENTION_PERIOD, UnknownFaceCluster, UnknownFaceCrop


def delete_clusters(clusters: QuerySet[UnknownFaceCluster]) -> int:
    with lock_gallery():
        count = clusters.delete()[1].get(UnknownFaceCluster._meta.label, 0)
        if count:
            secure_delete_after_commit()
        return count


@receiver(maintenance_tick)
def expire_crops(**kwargs: Any) -> None:
    expired = UnknownFaceCrop.objects.filter(build_expiry_filter("created", RETENTION_PERIOD))
    if expired.exists():
        with lock_gallery():
            expired.delete()
            UnknownFaceCluster.objects.filter(crops=None).delete()
            secure_delete_after_commit()


@receiver(post_save, sender=SiteSettings)
def delete_all_when_disabled(instance: SiteSettings, **kwargs: Any) -> None:
    if not instance.learn_strangers and UnknownFaceCluster.objects.exists():
        delete_clusters(UnknownFaceCluster.objects.all())


@receiver(gallery_changed)
def delete_clusters_of_changed_people(person_ids: Collection[int], **kwargs: Any) -> None:
    """Once someone is in the gallery, an admin must not be offered their face to give it another name or audience."""
    if UnknownFaceCluster.objects.exists():
        from recognition.live.unknown_faces.clustering import find_matching_clusters  # noqa: PLC0415 (every command would load the vision core)

        delete_clusters(find_matching_clusters(person_ids))
