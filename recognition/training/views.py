"""The training pages."""

import io
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from PIL import Image

from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.models import Person
from recognition.evaluation.holdout import HoldoutReport
from recognition.runtime import get_runtime
from recognition.training import jobs
from recognition.training.model_store import get_latest_onnx_model
from recognition.training.models import ActiveModel, DescriptorComparison, DescriptorName, Job, ModelVersion
from recognition.training.onnx_models import SFACE_TERMS
from recognition.training.plots import render_score_plot, render_spectrum_plot
from recognition.training.tasks import notify_worker

EIGENFACES_SHOWN = 11
DESCRIPTOR_SUMMARIES: dict[str, str] = {
    DescriptorName.GRADIENTS: "Eigenfaces of edge directions. Fast, and steady when the light changes.",
    DescriptorName.PIXELS: "The classic eigenfaces of grey levels. Less accurate.",
    DescriptorName.NEURAL: "Slower, and best for photos from other cameras and other years.",
}


@admin_required
def show_overview(request: HttpRequest) -> HttpResponse:
    active_model = ActiveModel.load()
    versions = list(ModelVersion.objects.defer("person_ids").order_by("-pk"))
    context = {
        **_status(),
        "active_model": active_model,
        "versions": versions,
        "active": next((each for each in versions if each.pk == active_model.version_id), None),
        "has_people": Person.objects.filter(approved=True, photos__isnull=False).exists(),
        "descriptors": [
            (name, DESCRIPTOR_SUMMARIES.get(name, "")) for name in get_runtime().model_store.list_descriptor_names()
        ],
        "comparisons": list(DescriptorComparison.objects.order_by("descriptor")),
        "onnx_model": get_latest_onnx_model(),
        "sface_terms": SFACE_TERMS,
        "eigenfaces": range(1, EIGENFACES_SHOWN + 1),
    }
    return render(request, "training/overview.html", context)


@admin_required
def show_status(request: HttpRequest) -> HttpResponse:
    return render(request, "training/status.html", _status())


def _status() -> dict[str, Any]:
    job = jobs.get_open_jobs().first()
    return {
        "job": job,
        "last_job": Job.objects.filter(finished__isnull=False).order_by("finished").last(),
        "is_overdue": job is not None and job.due < timezone.now() - jobs.LEASE_DURATION,
    }


@admin_required
def show_version(request: HttpRequest, version_id: int) -> HttpResponse:
    shown = get_object_or_404(ModelVersion.objects.defer("person_ids"), pk=version_id)
    report = HoldoutReport.from_json(shown.report)
    people = Person.objects.in_bulk([pk for pair in report.confused_pairs for pk in pair[:2]])
    context = {
        "version": shown,
        "report": report,
        "is_active": ActiveModel.load().version_id == shown.pk,
        "score_plot": render_score_plot(report),
        "spectrum_plot": render_spectrum_plot(report),
        "confused_pairs": [
            (people[a], people[b], score) for a, b, score in report.confused_pairs if a in people and b in people
        ],
    }
    return render(request, "training/version.html", context)


@admin_required
def serve_eigenface(request: HttpRequest, number: int) -> HttpResponse:
    """Number 0 is the mean face. These come from the reference model, so they show nobody in the gallery."""
    renderer = get_runtime().model.eigenface_renderer
    if number > renderer.eigenface_count:
        raise Http404
    png = io.BytesIO()
    Image.fromarray(renderer.render_eigenface(number - 1) if number else renderer.render_mean_face()).save(png, "PNG")
    return HttpResponse(png.getvalue(), content_type="image/png", headers={"Cache-Control": "private, max-age=3600"})


@admin_required
@require_POST
def start_retraining(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("descriptor", "")
    if name and name not in get_runtime().model_store.list_descriptor_names():
        messages.error(request, "That descriptor is not installed.")
        return redirect("training")
    return _start(request, jobs.add_job(Job.Kind.RETRAIN, name), f"Started retraining{name and f' with {name}'}")


@admin_required
@require_POST
def activate_version(request: HttpRequest, version_id: int) -> HttpResponse:
    chosen = get_object_or_404(ModelVersion, pk=version_id)
    return _start(request, jobs.add_job(Job.Kind.ACTIVATE, version=chosen), f"Chose version {chosen.pk}")


@admin_required
@require_POST
def compare_descriptors(request: HttpRequest) -> HttpResponse:
    return _start(request, jobs.add_job(Job.Kind.COMPARE), "Started a comparison of descriptors")


@admin_required
@require_POST
def install_sface(request: HttpRequest) -> HttpResponse:
    return _start(request, jobs.add_job(Job.Kind.DOWNLOAD), "Started installing SFace")


@admin_required
@require_POST
def cancel_job(request: HttpRequest, job_id: int) -> HttpResponse:
    if jobs.cancel_job(job_id):
        record_audit_entry(request.user, "Cancelled a training job")
    return redirect("training")


def _start(request: HttpRequest, job: Job, action: str) -> HttpResponse:
    record_audit_entry(request.user, action)
    notify_worker(job)
    return redirect("training")
