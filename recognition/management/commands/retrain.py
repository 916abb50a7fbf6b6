import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from recognition.parallel import lower_process_priority
from recognition.reporting import create_progress_bar
from recognition.runtime import get_runtime
from recognition.training import jobs, runner
from recognition.training.models import Job
from recognition.vision.descriptors.onnx import OnnxDescriptor

POLL_SECONDS = 0.05


class Command(BaseCommand):
    help = "Adapts the eigenspace to the gallery and activates the new version. The server need not be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        names = [*get_runtime().model_store.descriptors, OnnxDescriptor.name]
        parser.add_argument("--descriptor", choices=names, default="", help="switch to this descriptor")

    def handle(self, *, descriptor: str, **options: Any) -> None:
        try:
            if descriptor:
                get_runtime().model_store.resolve_descriptor(descriptor)
        except OperationRejectedError as error:
            raise CommandError(error) from error
        lower_process_priority()
        job = jobs.add_job(Job.Kind.RETRAIN, descriptor)
        record_audit_entry(None, f"Started retraining with {descriptor}" if descriptor else "Started retraining")
        with ThreadPoolExecutor(1) as executor:
            try:
                wait_for_job(job, executor)
            except KeyboardInterrupt:
                jobs.cancel_job(job.pk)
                raise
        if job.state != Job.State.DONE:
            raise CommandError(job.message)
        self.stdout.write(job.message)


def wait_for_job(job: Job, executor: ThreadPoolExecutor) -> None:
    """Runs the job here unless a worker takes it first. Either way, its row tells the progress."""
    attempt = executor.submit(try_to_run, job.pk)
    with create_progress_bar(100, "%", miniters=0, bar_format="{desc} {bar} {n}%") as bar:
        while job.is_open:
            time.sleep(POLL_SECONDS)
            if attempt.done():
                attempt.result()
                if jobs.get_next_due_job():
                    attempt = executor.submit(try_to_run, job.pk)
            job.refresh_from_db()
            bar.set_description_str(job.message or "Waiting for another job", refresh=False)
            bar.update(job.percent - bar.n)


def try_to_run(job_id: int) -> None:
    try:
        runner.execute_job(job_id, get_runtime().model_store)
    finally:
        connection.close()
