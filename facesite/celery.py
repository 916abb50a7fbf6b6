"""The Celery app. A stock worker runs it with `celery -A facesite worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "facesite.settings")

app = Celery("facesite", include=["facesite.maintenance"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Tasks are queued from request threads, and Celery's current app is otherwise per thread.
app.set_default()
