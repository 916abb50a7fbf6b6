from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from gallery.decisions.ledger import track_model
from gallery.decisions.tracking import TrackedModel


class Invitation(models.Model):
    """A link that lets people sign up. The one that makes the first admin is an invitation too."""

    digest = models.CharField(max_length=64, unique=True)
    makes_admin = models.BooleanField(default=False)
    max_uses = models.PositiveIntegerField()
    used = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


track_model(TrackedModel(Invitation, ["digest"], {"used": max}))


class PasswordResetNonce(models.Model):
    """Part of the signed content of an account's reset link. Replacing it invalidates that link."""

    user = models.OneToOneField(User, primary_key=True, on_delete=models.CASCADE, related_name="+")
    value = models.CharField(max_length=32)

    def __str__(self) -> str:
        return f"Password reset nonce of user {self.user_id}"


class Submission(models.Model):
    """A form submission that is in progress or was answered recently. See `facesite.submissions.store`."""

    RETENTION = timedelta(minutes=15)  # covers a reload after a dropped connection, besides a double click

    digest = models.CharField(max_length=64, primary_key=True)
    created = models.DateTimeField(auto_now_add=True, db_index=True)
    encrypted_response = models.BinaryField(null=True)  # null while the view runs

    def __str__(self) -> str:
        return f"Submission at {self.created}"


class QueuedMessage(models.Model):
    """A Celery message, when the database is the broker."""

    queue = models.CharField(max_length=200)
    body = models.TextField()

    def __str__(self) -> str:
        return f"Message {self.pk} for {self.queue}"


class SharedKey(models.Model):
    """The secret key of a site that spans machines, so that a session from one is good on all."""

    value = models.CharField(max_length=100)

    def __str__(self) -> str:
        return "Secret key"


class Heartbeat(models.Model):
    """When each kind of process last wrote to the database."""

    WORKER, WEB = 1, 2

    time = models.DateTimeField()

    def __str__(self) -> str:
        return f"Heartbeat at {self.time}"

    @classmethod
    def record_time(cls, kind: int) -> None:
        cls.objects.update_or_create(pk=kind, defaults={"time": timezone.now()})

    @classmethod
    def get_last_time(cls, kind: int) -> datetime | None:
        return cls.objects.filter(pk=kind).values_list("time", flat=True).first()
