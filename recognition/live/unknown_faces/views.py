"""The admins' page for naming or discarding strangers who keep returning."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from gallery.models import Visibility
from gallery.names import MAX_NAME_LENGTH
from recognition.enrolment.transfer_views import warn_of_quarantine
from recognition.live.models import RETENTION_PERIOD, UnknownFaceCluster, UnknownFaceCrop
from recognition.live.unknown_faces.clustering import enrol_cluster
from recognition.live.unknown_faces.retention import delete_clusters

CLUSTERS_PER_PAGE = 10


class NamingForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"autocomplete": "off"}))
    visibility = forms.ChoiceField(
        label="Who may see the name",
        choices=[(Visibility.PRIVATE, "Only the admins"), *reversed(Visibility.choices[:2])],
    )
    agreed = forms.BooleanField(label="This person has agreed to be recognised")


@admin_required
def list_clusters(request: HttpRequest) -> HttpResponse:
    crops = Prefetch("crops", UnknownFaceCrop.objects.only("cluster", "created").order_by("created"))
    returning = (
        UnknownFaceCluster.objects.filter(visit_count__gt=1).order_by("-visit_count", "pk").prefetch_related(crops)
    )
    page = Paginator(returning, CLUSTERS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "cluster_forms": [(cluster, NamingForm(auto_id=f"stranger-{cluster.pk}-%s")) for cluster in page],
        "single_visit_count": UnknownFaceCluster.objects.filter(visit_count=1).count(),
        "retention_days": RETENTION_PERIOD.days,
    }
    return render(request, "live/unknown_faces.html", context)


@admin_required
def serve_crop(request: HttpRequest, crop_id: UUID) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(UnknownFaceCrop, pk=crop_id).jpeg), content_type="image/jpeg")


@admin_required
@require_POST
def name_cluster(request: HttpRequest, cluster_id: int) -> HttpResponse:
    form = NamingForm(request.POST)
    try:
        if not form.is_valid():
            raise OperationRejectedError("Give a name, and confirm that the person has agreed.")
        details = form.cleaned_data
        person = enrol_cluster(cluster_id, details["name"], details["visibility"], request.POST.getlist("crop"))
    except OperationRejectedError as error:
        messages.error(request, str(error))
        return redirect("strangers")
    record_audit_entry(request.user, "Named a returning stranger", person)
    messages.success(request, f"{person.name} is now in the gallery.")
    warn_of_quarantine(request, person.photos.filter(is_quarantined=True).count())
    return redirect(person)


@admin_required
@require_POST
def discard_cluster(request: HttpRequest, cluster_id: int) -> HttpResponse:
    if delete_clusters(UnknownFaceCluster.objects.filter(pk=cluster_id)):
        record_audit_entry(request.user, "Discarded a returning stranger")
        messages.success(request, "The stranger’s crops are deleted.")
    else:
        messages.warning(request, "Nothing was deleted: that stranger had already been named, discarded or forgotten.")
    return redirect("strangers")
