"""Timestamps that were stored while the system clock was a day ahead."""

from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from facesite import health
from facesite.management.commands import restore
from facesite.models import Heartbeat
from gallery.models import SiteSettings
from gallery.signals import maintenance_tick
from recognition.live.models import UnknownFaceCrop
from recognition.live.unknown_faces.clustering import record_visit
from recognition.training import jobs
from recognition.training.models import ActiveModel, Job
from tests.support.galleries import enrol_person, get_crops, get_snapshot, run_job

pytestmark = pytest.mark.django_db
CLOCK_ERROR = timedelta(days=1)


@contextmanager
def advance_clock(offset=CLOCK_ERROR):
    get_real_time = timezone.now
    with mock.patch.object(timezone, "now", lambda: get_real_time() + offset):
        yield


@pytest.mark.timeout(30)
def test_restore_does_not_wait_for_future_heartbeat(monkeypatch):
    monkeypatch.setattr(restore, "INTERVAL_SECONDS", 0.1)
    with advance_clock():
        Heartbeat.record_time(Heartbeat.WORKER)
    assert not restore.site_is_running()


def test_restore_detects_worker_whose_clock_is_behind(monkeypatch):
    with advance_clock(-CLOCK_ERROR):
        Heartbeat.record_time(Heartbeat.WORKER)
    monkeypatch.setattr(restore.time, "sleep", lambda seconds: Heartbeat.record_time(Heartbeat.WORKER))
    assert restore.site_is_running()


def test_health_check_ignores_future_heartbeat():
    with advance_clock():
        Heartbeat.record_time(Heartbeat.WORKER)
    assert health.check_worker() != "ok"


@pytest.mark.parametrize(
    "create_job",
    [
        pytest.param(lambda: jobs.add_job(Job.Kind.RETRAIN), id="requested"),
        pytest.param(lambda: jobs.schedule_retraining(), id="automatic"),
        pytest.param(lambda: jobs.claim_job(jobs.add_job(Job.Kind.RETRAIN).pk), id="leased"),
    ],
)
def test_job_with_future_due_time_is_claimed(create_job):
    with advance_clock():
        create_job()
    job = Job.objects.get()
    assert jobs.get_next_due_job() == job
    assert jobs.claim_job(job.pk) == job


def test_lease_of_slightly_fast_machine_is_respected():
    with advance_clock(timedelta(seconds=20)):
        jobs.claim_job(jobs.add_job(Job.Kind.RETRAIN).pk)
    assert jobs.get_next_due_job() is None


def test_latest_job_outlasts_future_history():
    with advance_clock():
        for _ in range(jobs.RETAINED_JOB_COUNT):
            run_job()
    assert run_job().state == "done"


def test_latest_activated_version_is_served():
    enrol_person("Ada", 0)
    with advance_clock():
        run_job()
    enrol_person("Ben", 1)
    run_job()
    assert [fitted.digest for fitted in get_snapshot().transforms] == [
        ActiveModel.load().version.transforms.get().digest
    ]


def test_unknown_face_crops_with_future_date_expire():
    SiteSettings.objects.create(pk=1, learn_strangers=True)
    record_visit(get_crops(0))
    maintenance_tick.send(sender=None)
    assert UnknownFaceCrop.objects.update(created=timezone.now() + CLOCK_ERROR)
    maintenance_tick.send(sender=None)
    assert not UnknownFaceCrop.objects.exists()
