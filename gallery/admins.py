"""Who is an admin. Every change to an account raises the revision, so that open cameras notice."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from gallery.errors import OperationRejectedError
from gallery.revisions import lock_gallery, record_change


def get_admins() -> QuerySet[User]:
    return User.objects.filter(is_staff=True, is_active=True)


def is_last_admin(user: User | None) -> bool:
    return user is not None and list(get_admins()[:2]) == [user]


def set_admin(user: User, is_admin: bool) -> None:
    with lock_gallery():
        if not is_admin and is_last_admin(user):
            raise OperationRejectedError("The site needs an admin. Make someone else one first.")
        user.is_staff = is_admin
        user.save(update_fields=["is_staff"])


@receiver([post_save, post_delete], sender=User)
def handle_account_change(update_fields: Collection[str] | None = None, raw: bool = False, **kwargs: Any) -> None:
    if not raw and update_fields != {"last_login"}:
        record_change()
