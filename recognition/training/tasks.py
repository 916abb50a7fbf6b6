from functools import cache
from typing import Any

from celery import shared_task
from django.db import transaction
from django.dispatch import receiver

from gallery.signals import maintenance_tick
from recognition.runtime import get_runtime
from recognition.training import jobs, runner
from recognition.training.models import Job


@shared_task(name="recognition.training.tasks.run_job")  # queued messages store the name
def run_job(job_id: int) -> None:
    runner.execute_job(job_id, get_runtime().model_store)


def notify_worker(job: Job) -> None:
    """Only saves a few seconds: if the broker is down, the workers' upkeep finds the row."""
    transaction.on_commit(lambda: run_job.apply_async([job.pk], retry=False), robust=True)


@receiver(maintenance_tick)
def send_due_job(**kwargs: Any) -> None:
    check_gallery_once()
    if job := jobs.get_next_due_job():
        notify_worker(job)


@cache
def check_gallery_once() -> None:
    """A worker's first job mends what an upgrade or a restore left: stale vectors, or a damaged version."""
    jobs.schedule_retraining(immediately=True)
