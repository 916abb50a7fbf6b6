import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags
from PIL import Image

from gallery.models import AuditEntry
from recognition.enrolment.store import add_crops
from recognition.training import jobs
from recognition.training.models import DescriptorComparison, Job, ModelVersion
from tests.support.galleries import enrol_person, get_crops, run_job


def text_of(client, name, *arguments):
    reply = client.get(reverse(name, args=arguments))
    assert reply.status_code == 200
    return reply.text


def test_an_empty_site_says_what_to_do(admin_client):
    assert "The first one is made when an approved person has photos" in text_of(admin_client, "training")


def test_the_report_has_plots_and_names_stay_text(admin_client):
    for face, name in enumerate(["<img onerror=alert(1)>", "Ben", "Cy"]):
        enrol_person(name, face)
    run_job()
    version = ModelVersion.objects.get()
    assert f"{version} is active" in text_of(admin_client, "training")
    report = text_of(admin_client, "version", version.pk)
    assert report.count('<svg class="chart"') == 2
    assert "&lt;img onerror=alert(1)&gt;" in report
    assert "<img onerror" not in report


def test_one_person_is_too_few_to_measure_strangers(admin_client):
    enrol_person("Ada", 0)
    run_job()
    assert "<dt>Strangers named</dt><dd>–</dd>" in text_of(admin_client, "version", ModelVersion.objects.get().pk)


def get_main_text(client, name, *arguments):
    return " ".join(strip_tags(re.sub("(?s)<svg.*?</svg>", "", text_of(client, name, *arguments))).split())


def test_single_capture_sessions_give_counts_and_no_rate(admin_client):
    for face in set(range(13)) - {9}:  # screening quarantines two photos of face 9
        enrol_person(f"Person {face}", face)
    run_job()
    run_job(Job.Kind.COMPARE)
    for text in (
        get_main_text(admin_client, "training"),
        get_main_text(admin_client, "version", ModelVersion.objects.get().pk),
    ):
        assert "0 of 24 photos" in text
        assert "too little independent evidence" in text
        assert "%" not in text


def test_rate_needs_ten_people_with_a_second_capture_session(admin_client):
    for face in range(10):
        add_crops(enrol_person(f"Person {face}", face), get_crops(face, range(5, 8)))
        if face == 8:
            run_job()
            assert "%" not in get_main_text(admin_client, "training")
    run_job()
    run_job(Job.Kind.COMPARE)
    text = get_main_text(admin_client, "training")
    assert "Misnamed0% 0 of 10 people (0–28%)" in text
    assert re.search(r"Gradients \S+ [\d.]+% \d+ of 10 people \(\d+–\d+%\)", text)


def test_report_and_comparison_without_counts_open_without_rates(admin_client):
    enrol_person("Ada", 0)
    run_job()
    version = ModelVersion.objects.get()
    version.report["counts"]["people"] = {}
    version.save()
    DescriptorComparison.objects.create(
        descriptor="pixels", person_count=2, tpir=1, misidentification_rate=0, fpir=0, milliseconds=1
    )
    for text in (get_main_text(admin_client, "training"), get_main_text(admin_client, "version", version.pk)):
        assert "2 of 2 photos" in text
        assert "%" not in text


def test_queries_do_not_grow_with_the_gallery(admin_client):
    counts = []
    for faces in ([0, 1], [2, 3, 4]):
        for face in faces:
            enrol_person(f"Person {face}", face)
            run_job()
        with CaptureQueriesContext(connection) as queries:
            text_of(admin_client, "training")
            text_of(admin_client, "version", ModelVersion.objects.last().pk)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_buttons_queue_and_cancel_jobs_and_are_logged(admin_client):
    admin_client.post(reverse("retrain"), {"descriptor": "pixels"})
    job = Job.objects.get(automatic=False)
    assert (job.kind, job.descriptor, job.state) == ("retrain", "pixels", "queued")
    admin_client.post(reverse("cancel_job", args=[job.pk]))
    assert Job.objects.get(pk=job.pk).state == "cancelled"
    actions = AuditEntry.objects.order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["Started retraining with pixels", "Cancelled a training job"]


@pytest.mark.parametrize("descriptor", ["neural", "tea leaves"])
def test_a_descriptor_that_is_not_installed_is_refused(admin_client, descriptor):
    assert "not installed" in admin_client.post(reverse("retrain"), {"descriptor": descriptor}, follow=True).text
    assert not Job.objects.filter(automatic=False).exists()


def test_it_says_when_no_worker_is_running(admin_client):
    assert "No worker" not in text_of(admin_client, "training_status")
    Job.objects.update(due=timezone.now() - 2 * jobs.LEASE_DURATION)
    assert "No worker has taken this job" in text_of(admin_client, "training_status")


def test_eigenfaces_are_pictures(admin_client):
    mean, first = (Image.open(io.BytesIO(admin_client.get(reverse("eigenface", args=[n])).content)) for n in (0, 1))
    assert mean.size == first.size
    assert mean.tobytes() != first.tobytes()
    assert admin_client.get(reverse("eigenface", args=[10_000])).status_code == 404
