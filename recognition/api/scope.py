"""What a key may list, fetch, change and delete. Every such operation starts from these queries."""

from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet

from gallery.errors import OperationRejectedError
from gallery.models import Origin, Person, Photo
from gallery.names import clean_name, normalise_search_text
from recognition.api.errors import ApiError, ErrorCode


def get_managed_people() -> QuerySet[Person]:
    return Person.objects.filter(origin=Origin.API, user=None).order_by("pk")


def get_managed_photos() -> QuerySet[Photo]:
    return Photo.objects.filter(person__origin=Origin.API, person__user=None).defer("jpeg")


def find_subjects(name: str) -> QuerySet[Person]:
    """The subject called `name`, ignoring case. Usually one person or none, but an admin may give two one name.

    Stored subjects can differ only by case. They stay distinct, and `name` must then match one of them exactly.
    """
    try:
        name = clean_name(name)
    except OperationRejectedError:
        return get_managed_people().none()
    candidates = get_managed_people().filter(normalised_name=normalise_search_text(name)).values_list("name", flat=True)
    spellings = {candidate for candidate in candidates if is_same_subject(candidate, name)}
    if name in spellings:
        return get_managed_people().filter(name=name)
    if len(spellings) > 1:
        raise ApiError(
            ErrorCode.INVALID, f"Several subjects differ only by case. Use one of: {', '.join(sorted(spellings))}"
        )
    return get_managed_people().filter(name__in=spellings)


def is_same_subject(name: str, other_name: str) -> bool:
    # Not casefold, which would also make one subject of Strauß and Strauss.
    return name.lower() == other_name.lower()


def get_existing_subjects(name: str) -> list[Person]:
    if people := list(find_subjects(name)):
        return people
    raise ApiError(ErrorCode.UNKNOWN_SUBJECT, "Subject not found")


def get_managed_photo(image_id: str) -> Photo:
    with suppress(ValueError, Photo.DoesNotExist):
        return get_managed_photos().defer(None).select_related("person").get(pk=UUID(image_id))
    raise ApiError(ErrorCode.UNKNOWN_IMAGE, "Image not found")
