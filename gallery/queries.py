"""Reads for the pages. None of them loads a picture."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django.db.models import F, Func, OuterRef, QuerySet, Subquery

from gallery.models import Person, Photo
from gallery.names import normalise_search_text


def search_people(query: str) -> QuerySet[Person]:
    """People whose name has every word of the query, each with a `thumbnail_id` and a `photo_count`."""
    people = Person.objects.order_by("normalised_name", "pk")
    for word in normalise_search_text(query.replace("\0", " ")).split()[:10]:
        people = people.filter(normalised_name__contains=word[:200])
    own = Photo.objects.filter(person=OuterRef("pk"))
    return people.annotate(
        thumbnail_id=build_thumbnail_subquery("pk"),
        photo_count=Subquery(own.annotate(count=Func(F("person"), function="COUNT")).values("count")),
    )


def build_thumbnail_subquery(field: str) -> Subquery:
    """The id of the first photo of the person in that field."""
    return Subquery(Photo.objects.filter(person=OuterRef(field)).order_by("created").values("pk")[:1])


def group_photos_by_session(person: Person) -> list[list[Photo]]:
    """The person's photos by sitting, newest sitting first."""
    capture_sessions: dict[UUID, list[Photo]] = {}
    for photo in person.photos.defer("jpeg", "landmarks").order_by("created"):
        capture_sessions.setdefault(photo.capture_session_id, []).append(photo)
    return list(reversed(capture_sessions.values()))


def get_selected_photos(person: Person, values: Iterable[str]) -> QuerySet[Photo]:
    """Those of the person's photos that a form names. Anything else that it names is ignored."""
    ids = []
    for value in values:
        with suppress(ValueError):
            ids.append(UUID(value))
    return person.photos.filter(pk__in=ids)


def parse_integers(values: Iterable[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]
