"""The admins' page of API keys."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from gallery.revisions import lock_gallery
from recognition.api.keys import create_key
from recognition.api.models import MAX_LABEL_LENGTH, ApiKey


@admin_required
def manage_api_keys(request: HttpRequest) -> HttpResponse:
    new_key = None
    if request.method == "POST":
        try:
            new_key = create_key(request.POST.get("label", ""), request.user)
        except OperationRejectedError as error:
            messages.error(request, str(error))
    context = {
        "keys": ApiKey.objects.order_by("-pk"),
        "new_key": new_key,
        "base_url": request.build_absolute_uri("/").rstrip("/"),
        "max_length": MAX_LABEL_LENGTH,
    }
    return render(request, "api/keys.html", context)


@admin_required
@require_POST
def revoke_api_key(request: HttpRequest, key_id: int) -> HttpResponse:
    with lock_gallery():
        if key := ApiKey.objects.filter(pk=key_id).first():
            key.delete()
            record_audit_entry(request.user, f"Revoked the API key ending in {key.ending}")
    subject = f"The key “{key.label}”" if key else "That key"
    messages.success(request, f"{subject} no longer works. The people it added are still in the gallery.")
    return redirect("api_keys")
