"""Links that let people sign up. Only a digest is stored, so a link can be shown just once."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from facesite.models import Invitation
from gallery.admins import get_admins

SETUP_LINK_DAYS = 7


def create_invitation(max_uses: int, days: int, *, makes_admin: bool = False) -> str:
    """Makes an invitation and returns its token."""
    token = secrets.token_urlsafe(24)
    expires = timezone.now() + timedelta(days=days)
    Invitation.objects.create(
        digest=compute_token_digest(token), max_uses=max_uses, expires=expires, makes_admin=makes_admin
    )
    return token


def create_setup_token() -> str | None:
    """A token that makes the first admin, while there is none."""
    return None if get_admins().exists() else create_invitation(1, SETUP_LINK_DAYS, makes_admin=True)


def get_open_invitations() -> QuerySet[Invitation]:
    usable = Invitation.objects.filter(expires__gt=timezone.now(), used__lt=F("max_uses"))
    return usable.filter(makes_admin=False) if get_admins().exists() else usable


def find_invitation(token: str) -> Invitation | None:
    return get_open_invitations().filter(digest=compute_token_digest(token)).first()


def compute_token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
