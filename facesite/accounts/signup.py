"""The one sign-up page: open, by invitation, or for the first admin."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from facesite.accounts.forms import SignupForm
from facesite.accounts.invitations import find_invitation
from facesite.errors import render_error_page, render_rate_limited
from facesite.models import Invitation
from gallery.errors import OperationRejectedError
from gallery.forms import CONSENT_TEXT
from gallery.models import SiteSettings
from gallery.people import register_person
from gallery.rate_limits import is_rate_limited
from gallery.revisions import lock_gallery

OPEN_RATE = "20/5m"
INVITED_RATE = "100/5m"  # a whole club may share one address, and the invitation has its own cap


@sensitive_post_parameters("password")
def sign_up(request: HttpRequest, token: str | None = None) -> HttpResponse:
    try:
        invitation = check_signup_allowed(token)
        if request.user.is_authenticated and not invitation:
            return redirect("me")
        if request.method == "POST" and is_rate_limited(request, "signup", INVITED_RATE if invitation else OPEN_RATE):
            return render_rate_limited(request)
        form = SignupForm(request.POST or None)
        if form.is_valid() and (user := create_account(form, token)):
            login(request, user)
            return redirect("enrol")
    except OperationRejectedError as error:
        return render_error_page(request, 403, "You need an invitation", str(error))
    return render(request, "facesite/signup.html", {"form": form, "invitation": invitation})


def check_signup_allowed(token: str | None) -> Invitation | None:
    """The invitation that lets this person in, or None where sign-up is open."""
    if token is None:
        if not SiteSettings.load().is_signup_open:
            raise OperationRejectedError("People join this site by invitation. Ask one of its admins for a link.")
        return None
    if invitation := find_invitation(token):
        return invitation
    raise OperationRejectedError(
        "This link has been used, has expired or was withdrawn. Sign in, or ask an admin for a new one."
    )


def create_account(form: SignupForm, token: str | None) -> User | None:
    details = form.cleaned_data
    user = User(username=details["username"])
    user.set_password(details["password"])  # slow by design, so it is done before taking the lock
    with lock_gallery():
        # Someone else may have taken the last place, or the username, meanwhile.
        invitation = check_signup_allowed(token)
        form.full_clean()
        if form.errors:
            return None
        if invitation:
            invitation.used += 1
            invitation.save()
            user.is_staff = invitation.makes_admin
        user.save()
        if user.is_staff:
            Invitation.objects.filter(makes_admin=True).delete()
        register_person(user, details["name"], details["visibility"], CONSENT_TEXT)
    return user
