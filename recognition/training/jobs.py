"""The queue of jobs. One runs at a time, on whichever worker or command claims it."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from gallery.clock import get_latest_plausible_time, get_next_timestamp
from gallery.revisions import lock_gallery
from recognition.training.models import Job, ModelVersion

LEASE_DURATION = timedelta(seconds=12)
MAX_ATTEMPTS = 3
RETAINED_JOB_COUNT = 10
# Automatic retraining waits for a pause in the changes, but not for ever.
DEBOUNCE_DELAY = timedelta(seconds=5)
MAX_DEBOUNCE_DELAY = timedelta(minutes=2)
# On a large gallery, it rests this many times as long as the last run took.
COOLDOWN_FACTOR = 5


def get_open_jobs() -> QuerySet[Job]:
    """The running job first, then the queued ones in the order they will start."""
    return Job.objects.filter(state__in=[Job.State.RUNNING, Job.State.QUEUED]).order_by("-state", "due", "pk")


def add_job(kind: str, descriptor: str = "", version: ModelVersion | None = None) -> Job:
    """Asking again for what is already waiting adds nothing."""
    with lock_gallery():
        job, _ = Job.objects.get_or_create(
            kind=kind,
            descriptor=descriptor,
            version=version,
            automatic=False,
            state=Job.State.QUEUED,
            attempts=0,
            defaults={"due": timezone.now()},
        )
        return job


def schedule_retraining(*, immediately: bool = False) -> None:
    with lock_gallery():
        now = timezone.now()
        due = now if immediately else now + _get_retraining_delay()
        waiting = Job.objects.filter(automatic=True, state=Job.State.QUEUED).first()
        if waiting is None:
            Job.objects.create(kind=Job.Kind.RETRAIN, automatic=True, due=due)
        elif waiting.due > now:
            Job.objects.filter(pk=waiting.pk).update(due=min(due, waiting.created + MAX_DEBOUNCE_DELAY))


def _get_retraining_delay() -> timedelta:
    last_duration_seconds = ModelVersion.objects.order_by("pk").values_list("duration_seconds", flat=True).last() or 0
    return max(DEBOUNCE_DELAY, timedelta(seconds=COOLDOWN_FACTOR * last_duration_seconds))


def get_due_jobs() -> QuerySet[Job]:
    """Queued jobs that may start, and running jobs whose lease has expired.

    A `due` further ahead than it is ever set means that the clock was set back, and counts as reached.
    """
    latest_plausible_time = get_latest_plausible_time()
    return get_open_jobs().filter(
        Q(due__lte=timezone.now())
        | Q(state=Job.State.QUEUED, automatic=False)
        | Q(state=Job.State.QUEUED, due__gt=latest_plausible_time + _get_retraining_delay())
        | Q(state=Job.State.RUNNING, due__gt=latest_plausible_time + LEASE_DURATION)
    )


def get_next_due_job() -> Job | None:
    """The job that a worker should take now: one whose worker died, or else the next in the queue."""
    due_jobs = get_due_jobs()
    if Job.objects.filter(state=Job.State.RUNNING).exists():
        due_jobs = due_jobs.filter(state=Job.State.RUNNING)
    return due_jobs.first()


def claim_job(job_id: int) -> Job | None:
    """Takes the lease, unless the job is over, not yet due, or has to wait for another."""
    with lock_gallery():
        now = timezone.now()
        for lapsed in get_due_jobs().filter(state=Job.State.RUNNING):
            retry_job(lapsed, "The worker stopped before it finished.")
        job = get_due_jobs().filter(pk=job_id, state=Job.State.QUEUED).first()
        if job is None or Job.objects.filter(state=Job.State.RUNNING).exists():
            return None
        job.state, job.due, job.attempts = Job.State.RUNNING, now + LEASE_DURATION, job.attempts + 1
        job.percent, job.message = 0, "Starting"
        job.save()
        return job


def filter_leased_job(job: Job) -> QuerySet[Job]:
    """The job's row, unless it was cancelled or another worker has taken it over."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def retry_job(job: Job, reason: str) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        finish_job(job, Job.State.FAILED, f"{reason} Gave up after {MAX_ATTEMPTS} attempts.")
    else:
        filter_leased_job(job).update(
            state=Job.State.QUEUED, due=timezone.now(), percent=0, message=f"{reason} Trying again."
        )


def finish_job(job: Job, state: str, message: str) -> None:
    with lock_gallery():
        filter_leased_job(job).update(state=state, message=message, percent=100, finished=_get_finish_time())
        old = (
            Job.objects.filter(finished__isnull=False)
            .order_by("-finished")
            .values_list("pk", flat=True)[RETAINED_JOB_COUNT:]
        )
        Job.objects.filter(pk__in=list(old)).delete()


def cancel_job(job_id: int) -> bool:
    with lock_gallery():
        outcome = {"state": Job.State.CANCELLED, "message": "Cancelled.", "finished": _get_finish_time()}
        return bool(get_open_jobs().filter(pk=job_id).update(**outcome))


def _get_finish_time() -> datetime:
    return get_next_timestamp(Job.objects.all(), "finished")
