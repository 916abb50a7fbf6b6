"""Writes to people."""

from django.contrib.auth.models import User
from django.utils import timezone

from gallery.erasure import delete_merged_person
from gallery.errors import OperationRejectedError
from gallery.models import Origin, Person, ReviewReason, Visibility
from gallery.names import clean_name, normalise_search_text
from gallery.photos import move_photos
from gallery.revisions import lock_gallery, record_change


class UnconfirmedAccountDeletionError(OperationRejectedError):
    """A merge would delete an account, and its caller did not pass `delete_account`."""


def create_person(
    name: str,
    *,
    origin: str,
    visibility: str = Visibility.PRIVATE,
    approved: bool = True,
    user: User | None = None,
    consent_text: str = "",
) -> Person:
    with lock_gallery():
        person = Person.objects.create(
            name=clean_name(name),
            origin=origin,
            visibility=visibility,
            approved=approved,
            user=user,
            consent_text=consent_text,
            consented_at=timezone.now() if consent_text else None,
        )
        person.revision = record_change([person.pk])
    return person


def register_person(user: User, name: str, visibility: str, consent_text: str) -> Person:
    """The person of someone who has given their own consent."""
    with lock_gallery() as site:
        approved = user.is_staff or not site.require_approval
        return create_person(
            name, origin=Origin.SELF, visibility=visibility, approved=approved, user=user, consent_text=consent_text
        )


def rename_person(person: Person, name: str) -> None:
    name = clean_name(name)
    update_person(person, name=name, normalised_name=normalise_search_text(name))


def set_visibility(person: Person, visibility: str) -> None:
    update_person(person, visibility=Visibility(visibility), is_visibility_inherited=False)


def set_details(person: Person, name: str | None = None, visibility: str | None = None) -> None:
    with lock_gallery():
        if name is not None:
            rename_person(person, name)
        if visibility is not None:
            set_visibility(person, visibility)


def update_person(person: Person, **values: object) -> None:
    """Writes only these fields: saving the whole row could undo another change, or an erasure."""
    with lock_gallery():
        if not Person.objects.filter(pk=person.pk).update(**values):
            raise OperationRejectedError("That person has been erased.")
        record_change([person.pk])
        person.refresh_from_db()


def merge_records(source: Person, target: Person, *, delete_account: bool = False) -> None:
    """Gives `target` the photos, account and consent of `source`, which is then deleted.

    If both have an account, `target` keeps its own, and `delete_account` must allow deleting the other.
    """
    with lock_gallery():
        people = Person.objects.in_bulk([source.pk, target.pk])
        if len(people) != 2:
            raise OperationRejectedError("Choose two different people to merge.")
        first, second = people[target.pk], people[source.pk]
        if first.user_id and second.user_id:
            _delete_account(second, is_confirmed=delete_account)
        # A key may manage only what came through the API, so any other origin wins.
        owner = second if second.user_id or first.origin == Origin.API else first
        # A merge never shows a face to more people than either half was shown to.
        visibility = max(first.visibility, second.visibility, key=Visibility.values.index)
        move_photos(second.photos.all(), first)
        Person.objects.filter(duplicate_candidate=second).exclude(pk=first.pk).update(duplicate_candidate=first)
        delete_merged_person(second, first)
        update_person(
            target,
            user_id=owner.user_id,
            origin=owner.origin,
            consent_text=owner.consent_text,
            consented_at=owner.consented_at,
            visibility=visibility,
            is_visibility_inherited=owner.is_visibility_inherited or visibility != owner.visibility,
            # Otherwise an established person would be back in the queue as a newcomer, whom rejection erases.
            approved=first.approved or second.approved,
            # A suspension ends with the owner's own consent. The photos still wait for review.
            review_reason=""
            if owner.user_id and first.review_reason == ReviewReason.ERASED_FACE
            else first.review_reason,
        )


def _delete_account(person: Person, *, is_confirmed: bool) -> None:
    account = User.objects.get(person=person)
    if account.is_staff:
        raise OperationRejectedError("The account that would be deleted is an admin’s. Merge the other way round.")
    if not is_confirmed:
        raise UnconfirmedAccountDeletionError("Both have their own account.")
    account.delete()
    person.user = None
