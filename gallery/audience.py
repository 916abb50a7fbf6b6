"""Whose names a viewer may see. Besides these, everyone sees their own."""

from enum import IntEnum
from functools import cache

from django.contrib.auth.models import AnonymousUser, User

from gallery.models import Origin, Person, Visibility


class Audience(IntEnum):
    """Who is shown a name. Each of the first three sees all that the one before it sees."""

    PUBLIC = 0
    MEMBERS = 1
    ADMINS = 2
    API = 3  # holders of API keys, who see the public people and those added through the API


VISIBILITIES_BY_AUDIENCE = {
    Audience.PUBLIC: (Visibility.PUBLIC,),
    Audience.MEMBERS: (Visibility.PUBLIC, Visibility.MEMBERS),
    Audience.ADMINS: (Visibility.PUBLIC, Visibility.MEMBERS, Visibility.PRIVATE),
    Audience.API: (Visibility.PUBLIC,),
}


def get_person(user: User | AnonymousUser) -> Person | None:
    return Person.objects.filter(user_id=user.pk).first() if user.is_active else None


def get_audience(user: User | AnonymousUser) -> Audience:
    if not user.is_active:
        return Audience.PUBLIC
    if user.is_staff:
        return Audience.ADMINS
    person = get_person(user)
    return Audience.MEMBERS if person and person.approved else Audience.PUBLIC


@cache
def get_audiences(is_approved: bool, visibility: str, origin: str) -> frozenset[Audience]:
    """The audiences that may see a person."""
    if not is_approved:
        return frozenset()
    audiences = {audience for audience, visibilities in VISIBILITIES_BY_AUDIENCE.items() if visibility in visibilities}
    return frozenset(audiences | {Audience.API} if origin == Origin.API else audiences)
