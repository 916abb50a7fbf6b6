from django.db import models
from django.urls import reverse

from gallery.models import Photo


class DescriptorName(models.TextChoices):
    GRADIENTS = "gradients"
    PIXELS = "pixels"
    NEURAL = "neural"


class PhotoEmbedding(models.Model):
    """A photo as one descriptor sees it. It can always be derived again from the photo."""

    photo = models.ForeignKey(Photo, on_delete=models.CASCADE, related_name="embeddings", db_index=False)
    fingerprint = models.CharField(max_length=100)
    values = models.BinaryField()  # little-endian float16

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "fingerprint"], name="one_vector_per_descriptor")]

    def __str__(self) -> str:
        return f"Vector of photo {self.photo_id}"


class OnnxModel(models.Model):
    """An installed neural descriptor. It is kept in the database so that machines need no shared disk."""

    checksum = models.CharField(max_length=64, primary_key=True)  # of `descriptor_npz` as it was first stored
    label = models.CharField(max_length=300)
    installed = models.DateTimeField(auto_now=True)
    descriptor_npz = models.BinaryField()

    def __str__(self) -> str:
        return self.label


class ModelVersion(models.Model):
    """The outcome of one retraining."""

    created = models.DateTimeField(auto_now_add=True)
    activated = models.DateTimeField(null=True)
    descriptor = models.CharField(max_length=20, choices=DescriptorName)
    onnx_model = models.ForeignKey(OnnxModel, null=True, on_delete=models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=100)
    digest = models.CharField(max_length=64)  # of all that it was made from
    person_count = models.PositiveIntegerField()
    photo_count = models.PositiveIntegerField()
    duration_seconds = models.FloatField()
    is_worse = models.BooleanField(default=False)
    is_damaged = models.BooleanField(default=False)
    report = models.JSONField()  # `HoldoutReport.as_json`
    person_ids = models.JSONField()  # ids

    def __str__(self) -> str:
        return f"Version {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])


class TrainingPhotos(models.Model):
    """The photos that a version was fitted to. A version without this row may hold any photo."""

    version = models.OneToOneField(
        ModelVersion, primary_key=True, on_delete=models.CASCADE, related_name="training_photos"
    )
    photo_ids = models.BinaryField()  # concatenated UUIDs of 16 bytes

    def __str__(self) -> str:
        return f"Photos of version {self.version_id}"


class AudienceTransform(models.Model):
    """A version's eigenspace for one circle of people. Only viewers who may see them all are served by it."""

    version = models.ForeignKey(ModelVersion, on_delete=models.CASCADE, related_name="transforms")
    digest = models.CharField(max_length=64)
    person_ids = models.JSONField()  # ids
    whitening_npz = models.BinaryField()

    def __str__(self) -> str:
        return f"Fit {self.pk} of version {self.version_id}"


class ActiveModel(models.Model):
    """One row: what the cameras use. The descriptor outlasts a version that an erasure removes."""

    descriptor = models.CharField(max_length=20, choices=DescriptorName, default=DescriptorName.GRADIENTS)
    onnx_model = models.ForeignKey(OnnxModel, null=True, on_delete=models.PROTECT, related_name="+")
    version = models.ForeignKey(ModelVersion, null=True, on_delete=models.SET_NULL, related_name="+")
    # Of the gallery when an admin rolled back. Automatic retraining waits until that changes.
    rollback_digest = models.CharField(max_length=64, blank=True, default="")

    def __str__(self) -> str:
        return f"Serving {self.descriptor}"

    @classmethod
    def load(cls) -> ActiveModel:
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class DescriptorComparison(models.Model):
    """How one descriptor did on this gallery, when they were last compared."""

    descriptor = models.CharField(max_length=20, choices=DescriptorName, primary_key=True)
    created = models.DateTimeField(auto_now_add=True)
    person_count = models.PositiveIntegerField()
    tpir = models.FloatField(null=True)
    misidentification_rate = models.FloatField(null=True)
    fpir = models.FloatField(null=True)
    counts = models.JSONField(null=True)  # an `holdout.Counts`; null in a row that release 0.1.0 stored
    milliseconds = models.FloatField()

    def __str__(self) -> str:
        return f"Comparison of {self.descriptor}"


class Job(models.Model):
    """Work for a Celery worker. This row is the record; a message only wakes the worker."""

    class Kind(models.TextChoices):
        RETRAIN = "retrain", "Retraining"
        ACTIVATE = "activate", "Switching version"
        COMPARE = "compare", "Comparing descriptors"
        DOWNLOAD = "download", "Installing SFace"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=10, choices=Kind)
    descriptor = models.CharField(max_length=20, choices=DescriptorName, blank=True)  # blank: the one in use
    version = models.ForeignKey(ModelVersion, null=True, on_delete=models.SET_NULL, related_name="+")
    automatic = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    created = models.DateTimeField(auto_now_add=True)
    # While queued, when it may start. While running, the end of its lease: after that another worker may take it.
    due = models.DateTimeField()
    finished = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    percent = models.PositiveSmallIntegerField(default=0)
    message = models.TextField(blank=True)  # the current stage, then the outcome; it never names anyone

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["state"], condition=models.Q(state="running"), name="one_running_job")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} job {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
