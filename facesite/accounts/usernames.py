"""Usernames ignore case, in every script. SQLite's own comparison folds only ASCII."""

from django.contrib.auth.models import User


def find_username(username: str) -> str | None:
    """The stored spelling of `username`. An exact match wins, as `createsuperuser` can add case variants."""
    if User.objects.filter(username=username).exists():
        return username
    stored_usernames = User.objects.order_by("pk").values_list("username", flat=True)
    folded_username = username.casefold()
    return next((stored for stored in stored_usernames if stored.casefold() == folded_username), None)
