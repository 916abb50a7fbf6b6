"""The Celery worker that `serve` runs beside the web processes."""

import os
import sys
from typing import Any

import psutil
from celery.signals import worker_ready
from celery.worker import WorkController

from facesite.celery import app

# About a tenth of a contested core. Any lower, and it would hold the database's write lock for long.
NICER_BY = 10


class QuietWorker(WorkController):
    """A worker without the banner and the signal handlers of the `celery` command."""

    def on_consumer_ready(self, consumer: Any) -> None:
        """Celery calls this once, and not again after a lost connection."""
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.nice(NICER_BY)
        worker_ready.send(sender=consumer)


def run_worker() -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every view
    QuietWorker(app=app, pool_cls="solo", concurrency=1, without_gossip=True, without_heartbeat=True).start()
