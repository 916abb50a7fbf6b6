import pytest
from django.db import OperationalError
from django.utils import timezone

from recognition.training import jobs, retraining, runner
from recognition.training.leases import Lease, LeaseLostError
from recognition.training.models import Job, ModelVersion
from tests.support.galleries import enrol_person, run_job

pytestmark = pytest.mark.django_db


def let_lease_lapse():
    Job.objects.filter(state=Job.State.RUNNING).update(due=timezone.now())


def test_one_job_runs_at_a_time_and_only_once():
    first, second = jobs.add_job(Job.Kind.RETRAIN), jobs.add_job(Job.Kind.COMPARE)
    assert jobs.add_job(Job.Kind.RETRAIN) == first
    claimed = jobs.claim_job(first.pk)
    assert (jobs.claim_job(first.pk), jobs.claim_job(second.pk), jobs.get_next_due_job()) == (None, None, None)
    jobs.finish_job(claimed, Job.State.DONE, "")
    assert (jobs.claim_job(first.pk), jobs.get_next_due_job()) == (None, second)


def test_a_worker_that_lost_its_lease_cannot_commit():
    job = jobs.add_job(Job.Kind.RETRAIN)
    slow = jobs.claim_job(job.pk)
    let_lease_lapse()
    assert jobs.get_next_due_job() == job
    assert jobs.claim_job(job.pk).attempts == 2
    with pytest.raises(LeaseLostError), Lease(slow).lock_for_commit():
        pass


def test_a_job_that_keeps_killing_its_worker_fails_visibly():
    job = jobs.add_job(Job.Kind.RETRAIN)
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim_job(job.pk)
        let_lease_lapse()
    assert jobs.claim_job(job.pk) is None
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", "The worker stopped before it finished. Gave up after 3 attempts.")


def test_automatic_retraining_waits_for_a_pause_but_not_for_ever():
    jobs.schedule_retraining()
    jobs.schedule_retraining()
    assert jobs.get_next_due_job() is None
    assert jobs.claim_job(Job.objects.get().pk) is None
    Job.objects.update(created=timezone.now() - jobs.MAX_DEBOUNCE_DELAY)
    jobs.schedule_retraining()
    assert jobs.get_next_due_job() == Job.objects.get()


def test_a_cancelled_job_leaves_no_version(monkeypatch):
    enrol_person("Ada", 0)
    adapt = retraining.adapt
    monkeypatch.setattr(
        retraining, "adapt", lambda *given: jobs.cancel_job(jobs.get_open_jobs()[0].pk) and adapt(*given)
    )
    assert run_job().state == "cancelled"
    assert not ModelVersion.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("error", "state"), [(OperationalError("locked"), "queued"), (MemoryError(), "failed")])
def test_only_a_database_fault_is_tried_again(monkeypatch, error, state):
    def fail(lease, store):
        raise error

    monkeypatch.setitem(runner.JOB_HANDLERS, Job.Kind.RETRAIN, fail)
    assert run_job().state == state
