from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password

from facesite.accounts.usernames import find_username
from gallery.forms import ConsentForm

PASSWORD_HELP = "At least 8 characters, and not a common one."


class SignupForm(ConsentForm):
    username = auth_forms.UsernameField(
        max_length=150,
        validators=[User.username_validator],
        help_text="For signing in; only admins see it. Letters, digits and @ . + - _",
    )
    password = forms.CharField(
        strip=False, help_text=PASSWORD_HELP, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    field_order = ("name", "username", "password", "visibility", "consent")

    def clean_username(self) -> str:
        username = self.cleaned_data["username"]
        if find_username(username):
            raise forms.ValidationError("That username is taken.")
        return username

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password


class SignInForm(auth_forms.AuthenticationForm):
    def clean_username(self) -> str:
        username = self.cleaned_data["username"]
        return find_username(username) or username

    def get_invalid_login_error(self) -> forms.ValidationError:
        # Django's message says that the username may be case-sensitive.
        return forms.ValidationError("That username or password is wrong.", code="invalid_login")


class PasswordResetForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""


class PasswordChangeForm(PasswordResetForm, auth_forms.PasswordChangeForm):
    pass


class InvitationForm(forms.Form):
    places = forms.IntegerField(label="How many people may use it?", initial=1, min_value=1, max_value=1000)
    days = forms.IntegerField(label="For how many days?", initial=7, min_value=1, max_value=90)
