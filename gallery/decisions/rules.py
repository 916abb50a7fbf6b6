"""The gallery's tracked models. Other apps register theirs with `track_model` too."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.dispatch import receiver

from gallery.decisions.ledger import record_values, track_model
from gallery.decisions.tracking import Resolver, TrackedModel, keep_recorded, keep_strictest
from gallery.erasure import erase_people
from gallery.models import Origin, Person, Photo, ReviewReason, SignupMode, SiteSettings, Visibility
from gallery.photos import delete_photos
from gallery.signals import gallery_changed


def _erase_without_accounts(people: QuerySet[Person]) -> None:
    """An account has its own entry in the ledger: the last admin's outlives their erasure."""
    people.update(user=None)
    erase_people(list(people.values_list("pk", flat=True)))


def _resolve_origin(restored_origin: str, recorded_origin: str) -> str:
    """API keys do not regain access to a person whom a merge took from them."""
    return recorded_origin if restored_origin == Origin.API else restored_origin


def _resolve_review_reason(restored_review_reason: str, recorded_review_reason: str) -> str:
    """A suspension lasts. Any other flag describes photos that the backup may not have."""
    return recorded_review_reason if recorded_review_reason == ReviewReason.ERASED_FACE else restored_review_reason


PERSON_RESOLVERS: dict[str, Resolver] = {
    "visibility": keep_strictest(*Visibility.values),
    "approved": min,
    "origin": _resolve_origin,
    "review_reason": _resolve_review_reason,
}
ACCOUNT_RESOLVERS: dict[str, Resolver] = {"password": keep_recorded, "is_staff": min, "is_active": min}
SITE_RESOLVERS: dict[str, Resolver] = {
    "stranger_rate": min,
    "require_approval": max,
    "signup_mode": keep_strictest(SignupMode.OPEN, SignupMode.AUTOMATIC, SignupMode.INVITATION),
    "visitors_may_watch": min,
    "learn_strangers": min,
}

# People and photos are written in bulk, by functions that record their own decisions.
track_model(TrackedModel(Person, ["pk", "created"], PERSON_RESOLVERS, _erase_without_accounts), use_signals=False)
track_model(TrackedModel(Photo, ["pk"], delete_rows=delete_photos), use_signals=False)
track_model(TrackedModel(User, ["pk", "date_joined"], ACCOUNT_RESOLVERS))
track_model(TrackedModel(SiteSettings, [], SITE_RESOLVERS))


@receiver(gallery_changed)
def record_person_values(person_ids: list[int], erased: bool, **kwargs: Any) -> None:
    if not erased:
        record_values(Person.objects.filter(pk__in=person_ids))
