from django.db import models

from gallery.decisions.ledger import track_model
from gallery.decisions.tracking import TrackedModel

MAX_LABEL_LENGTH = 100


class ApiKey(models.Model):
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # lets an admin tell which key a client holds
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.label


track_model(TrackedModel(ApiKey, ["digest"]))
