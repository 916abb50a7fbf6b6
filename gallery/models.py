import uuid
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from gallery.names import MAX_NAME_LENGTH, normalise_search_text


class Visibility(models.TextChoices):
    """Who may see a name, from the widest circle to the narrowest."""

    PUBLIC = "public", "Everyone who can open this site"
    MEMBERS = "members", "Signed-in members"
    PRIVATE = "private", "Only me and the admins"


class Origin(models.TextChoices):
    SELF = "self", "Signed up"
    IMPORT = "import", "Imported"
    API = "api", "Added through the API"
    ADMIN = "admin", "Added by an admin"


class ReviewReason(models.TextChoices):
    """Why a person or a photo is in the review queue. The values are stored."""

    LOOKALIKE = "lookalike"  # matches another person in the gallery
    UNVERIFIED = "unverified"  # added by an approved member, and matches none of their approved photos
    INCONSISTENT = "inconsistent"  # shows another face than the person's other photos, according to screening
    OUTLIER = "outlier"  # far from the person's other photos, according to the last retraining
    ERASED_FACE = "erased_face"  # matches a person who has been erased


class Person(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, db_index=True)
    normalised_name = models.TextField(editable=False, db_index=True)
    user = models.OneToOneField(User, null=True, blank=True, on_delete=models.SET_NULL, related_name="person")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PRIVATE)
    is_visibility_inherited = models.BooleanField(default=False)  # a merge overrode what they had chosen
    approved = models.BooleanField(default=False)
    origin = models.CharField(max_length=10, choices=Origin)
    consent_text = models.TextField(blank=True)
    consented_at = models.DateTimeField(null=True, blank=True)
    review_reason = models.TextField(blank=True, choices=ReviewReason)
    duplicate_candidate = models.ForeignKey("self", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    revision = models.BigIntegerField(default=0, db_index=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.normalised_name = normalise_search_text(self.name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])


class Photo(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    person = models.ForeignKey(Person, on_delete=models.CASCADE, related_name="photos")
    capture_session_id = models.UUIDField(default=uuid.uuid4)
    landmarks = models.JSONField()
    eye_distance = models.FloatField()
    digest = models.CharField(max_length=64, blank=True)
    # SHA-256 of the imported file, whatever its directory is called. Nullable, so that SQLite adds it in place.
    file_digest = models.CharField(max_length=64, null=True, blank=True)  # noqa: DJ001
    review_reason = models.TextField(blank=True, choices=ReviewReason)
    # A held photo counts only on its owner's own camera until an admin has seen it.
    is_quarantined = models.BooleanField(default=False)
    # An admin has seen it and kept it, so it is not flagged again.
    is_reviewed = models.BooleanField(default=False)
    # Its owner added it after their approval, and it needed no admin because it matched their approved photos.
    is_auto_approved = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    # Last, because SQLite reads through a blob to reach the columns after it.
    jpeg = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(
                name="photos_to_review",
                fields=["person"],
                condition=models.Q(is_quarantined=True) | models.Q(review_reason__gt=""),
            )
        ]

    def __str__(self) -> str:
        return str(self.pk)

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])


class SignupMode(models.TextChoices):
    AUTOMATIC = "automatic", "Open while the site is on this computer only, otherwise by invitation"
    OPEN = "open", "Open to everyone who can reach the site"
    INVITATION = "invitation", "By invitation only"


class SiteSettings(models.Model):
    """One row: the admins' settings, and the revision that tells other processes to look again."""

    stranger_rate = models.FloatField(default=1 / 200)
    require_approval = models.BooleanField(default=True)
    signup_mode = models.CharField(max_length=10, choices=SignupMode, default=SignupMode.AUTOMATIC)
    visitors_may_watch = models.BooleanField(default=True)
    learn_strangers = models.BooleanField(default=False)
    revision = models.BigIntegerField(default=0)

    class Meta:
        db_table = "gallery_site"  # part of the digests in the ledger of `gallery.decisions`

    def __str__(self) -> str:
        return f"Site at revision {self.revision}"

    @classmethod
    def load(cls) -> SiteSettings:
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def is_signup_open(self) -> bool:
        if self.signup_mode == SignupMode.AUTOMATIC:
            return settings.LOOPBACK_ONLY
        return self.signup_mode == SignupMode.OPEN


class Erasure(models.Model):
    """Says only that an id is gone, so that other processes can drop it without reading everyone."""

    person_id = models.BigIntegerField(primary_key=True)
    revision = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"Erasure of person {self.person_id}"


class PrivacyDecision(models.Model):
    """An entry in the ledger of `gallery.decisions`: the last decided value. It holds no name and no face."""

    pk = models.CompositePrimaryKey("subject", "attribute")
    subject = models.CharField(max_length=64)  # the digest of a row's key, or of a file
    attribute = models.CharField(max_length=100)
    value = models.JSONField()
    time = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Decision on {self.attribute} of {self.subject}"


class PendingVacuum(models.Model):
    """Something was deleted whose bytes may still lie in SQLite's files."""

    def __str__(self) -> str:
        return f"Scrub {self.pk}"


class AuditEntry(models.Model):
    """An admin's action. It refers to people and never quotes them, so erasing one clears the log too."""

    time = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    by_account = models.BooleanField()  # tells an erased admin from the command line
    action = models.CharField(max_length=300)
    person = models.ForeignKey(Person, null=True, on_delete=models.SET_NULL, related_name="+")
    person_number = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return self.action
