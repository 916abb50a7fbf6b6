"""The links that an admin hands out: invitations and password resets."""

import segno
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.http import require_POST

from facesite.accounts.forms import InvitationForm
from facesite.accounts.invitations import create_invitation, get_open_invitations
from facesite.accounts.reset_tokens import reset_token_generator
from facesite.models import Invitation
from gallery.access import admin_required
from gallery.audit import record_audit_entry
from gallery.models import Person
from gallery.revisions import lock_gallery


@admin_required
def manage_invitations(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    context: dict[str, object] = {"form": form, "invitations": get_open_invitations().order_by("-pk")}
    if form.is_valid():
        with lock_gallery():
            token = create_invitation(form.cleaned_data["places"], form.cleaned_data["days"])
            record_audit_entry(request.user, f"Made an invitation for {form.cleaned_data['places']}")
        context |= build_link_context(request, reverse("join", args=[token]))
    return render(request, "facesite/invitations.html", context)


@admin_required
@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    with lock_gallery():
        deleted_count, _ = Invitation.objects.filter(pk=invitation_id).delete()
        if deleted_count:
            record_audit_entry(request.user, "Withdrew an invitation")
    messages.success(request, "That link no longer works.")
    return redirect("invitations")


@admin_required
@require_POST
def create_reset_link(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id, user__isnull=False)
    assert person.user
    account = urlsafe_base64_encode(str(person.user.pk).encode())
    path = reverse("reset_password", args=[account, reset_token_generator.rotate_token(person.user)])
    record_audit_entry(request.user, "Made a password reset link for", person)
    return render(request, "facesite/reset_link.html", {"person": person, **build_link_context(request, path)})


def build_link_context(request: HttpRequest, path: str) -> dict[str, object]:
    # The admin may be at localhost, which means nothing on anyone else's phone.
    if settings.PUBLIC_URL:
        link = settings.PUBLIC_URL + path
    elif settings.LAN_HOSTS:
        link = f"https://{settings.LAN_HOSTS[0]}:{request.get_port()}{path}"
    else:
        link = request.build_absolute_uri(path)
    code = segno.make_qr(link).svg_data_uri(scale=4, light="white")
    return {"link": link, "qr_code": code, "loopback_only": settings.LOOPBACK_ONLY}
