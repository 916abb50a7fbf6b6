"""Signing in and out, and passwords."""

from typing import Any

from django.contrib import auth
from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from facesite.accounts.forms import PasswordChangeForm, PasswordResetForm, SignInForm
from facesite.accounts.reset_tokens import reset_token_generator
from facesite.errors import render_rate_limited
from gallery.names import normalise_search_text
from gallery.rate_limits import is_rate_limited
from gallery.revisions import lock_gallery, record_change

# Both count by address, so that nobody can lock another person out from elsewhere.
RATE_PER_ACCOUNT = "10/5m"
RATE_PER_ADDRESS = "60/5m"


def is_login_rate_limited(request: HttpRequest, username: str) -> bool:
    account = "password of " + normalise_search_text(username).strip()
    return is_rate_limited(request, "password", RATE_PER_ADDRESS) or is_rate_limited(request, account, RATE_PER_ACCOUNT)


class SignInView(views.LoginView):
    template_name = "facesite/login.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        del context["site"]  # Django's, which would hide the gallery's
        return context

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if is_login_rate_limited(request, request.POST.get("username", "")):
            return render_rate_limited(request)
        return super().post(request, *args, **kwargs)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        # One transaction, so that a camera that sees the new revision finds the session gone.
        with lock_gallery():
            auth.logout(request)
            record_change()
    return redirect("home")


class ChangePasswordView(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "facesite/password.html"
    form_class = PasswordChangeForm
    success_url = reverse_lazy("me")
    success_message = "Your password has been changed, and your other devices are signed out."

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if is_login_rate_limited(request, request.user.get_username()):
            return render_rate_limited(request)
        return super().post(request, *args, **kwargs)


class ResetPasswordView(SuccessMessageMixin, views.PasswordResetConfirmView):
    """Where a reset link from an admin leads."""

    template_name = "facesite/password.html"
    form_class = PasswordResetForm
    token_generator = reset_token_generator
    success_url = reverse_lazy("me")
    success_message = "Your password has been changed."
    post_reset_login = True
