"""Strangers' faces, which exist only while an admin has learning switched on."""

import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

RETENTION_PERIOD = timedelta(days=7)


class UnknownFaceCluster(models.Model):
    """A cluster of crops that seem to show one person."""

    visit_count = models.PositiveIntegerField(default=1)
    last_seen = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Stranger {self.pk}"


class UnknownFaceCrop(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    cluster = models.ForeignKey(UnknownFaceCluster, on_delete=models.CASCADE, related_name="crops")
    created = models.DateTimeField(default=timezone.now, db_index=True)
    landmarks = models.JSONField()
    eye_distance = models.FloatField()
    # Of the descriptor that made the vector. After an upgrade, older crops just match nobody until they expire.
    fingerprint = models.CharField(max_length=128)
    embedding = models.BinaryField()
    jpeg = models.BinaryField()

    def __str__(self) -> str:
        return str(self.pk)
