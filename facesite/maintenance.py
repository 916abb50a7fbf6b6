"""Periodic work, done by every worker so that no site needs `celery beat`."""

import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.contrib.sessions.models import Session
from django.db import connection
from django.dispatch import receiver
from django.utils import timezone

from facesite.models import Heartbeat, Invitation, Submission
from gallery.clock import build_expiry_filter
from gallery.signals import maintenance_tick

INTERVAL_SECONDS = 3


@worker_ready.connect
def start_maintenance_thread(**kwargs: Any) -> None:
    threading.Thread(target=run_forever, name="upkeep", daemon=True).start()


def run_forever() -> None:
    while True:
        # Django logs each receiver's error, and the others still run.
        maintenance_tick.send_robust(sender=None)
        connection.close()
        time.sleep(INTERVAL_SECONDS)


@receiver(maintenance_tick)
def record_heartbeat(**kwargs: Any) -> None:
    Heartbeat.record_time(Heartbeat.WORKER)


@receiver(maintenance_tick)
def drop_expired(**kwargs: Any) -> None:
    now = timezone.now()
    for expired in (
        Session.objects.filter(expire_date__lt=now),
        Invitation.objects.filter(expires__lt=now),
        Submission.objects.filter(build_expiry_filter("created", Submission.RETENTION)),
    ):
        if expired.exists():
            expired.delete()
