"""The settings page and the audit log."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.forms import SiteSettingsForm
from gallery.models import AuditEntry, SiteSettings
from gallery.revisions import record_change
from gallery.stale_forms import lock_for_post

ENTRIES_PER_PAGE = 50


@admin_required
def edit_settings(request: HttpRequest) -> HttpResponse:
    with lock_for_post(request):
        form = SiteSettingsForm(request.POST if request.method == "POST" else None, instance=SiteSettings.load())
        if form.is_valid():
            site = (
                SiteSettings.load()
            )  # validation has copied every submitted value to `form.instance`, stale ones included
            for field, value in form.get_changes().items():
                setattr(site, field, value)
                shown = ("on" if value else "off") if isinstance(value, bool) else value
                record_audit_entry(request.user, f"Set “{form[field].label}” to {shown}")
            site.save()
            record_change()
            form.report_outcome(request, "Saved. Open cameras follow the new settings at once.")
            return redirect("site_settings")
    return render(request, "gallery/settings.html", {"form": form})


@admin_required
def show_audit_log(request: HttpRequest) -> HttpResponse:
    entries = AuditEntry.objects.select_related("actor", "person").order_by("-pk")
    page = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "gallery/audit.html", {"page": page})
