from collections.abc import Collection
from typing import cast

from django.contrib.auth.models import User

from gallery.admins import get_admins
from gallery.decisions.deleted_files import FileRemoval
from gallery.decisions.ledger import record_deletions, record_merge
from gallery.models import Person, Photo
from gallery.photos import prepare_photo_deletion
from gallery.revisions import lock_gallery, record_change
from gallery.secure_delete import secure_delete_after_commit
from gallery.signals import pre_consent_withdrawal, pre_merge


def erase_people(person_ids: Collection[int]) -> int:
    """Removes these people with their photos and accounts, and whatever receivers of `gallery_changed` keep of them.

    The site's last admin keeps their account, so that someone can still sign in. Returns how many were erased.
    """
    with lock_gallery():
        people = Person.objects.filter(pk__in=person_ids)
        accounts = dict(people.values_list("pk", "user_id"))
        if not accounts:
            return 0
        record_change(accounts.keys(), erased=True)
        prepare_photo_deletion(Photo.objects.filter(person__in=people), FileRemoval.PERSON_ERASED)
        record_deletions(people)
        people.delete()
        users = User.objects.filter(pk__in=[each for each in accounts.values() if each])
        if not get_admins().exclude(pk__in=users).exists():
            users = users.filter(is_staff=False)
        users.delete()
        secure_delete_after_commit(erasure=True)
        return len(accounts)


def erase_on_request(person: Person) -> int:
    """Erases `person` and, if they have an account, suspends other records of their face. Returns how many.

    Erasing a record without an account suspends none, because that is also how an admin removes a duplicate.
    """
    responses = pre_consent_withdrawal.send(sender=Person, person=person) if person.user_id else []
    erase_people([person.pk])
    return sum(cast(int, count) for _, count in responses)


def delete_merged_person(source: Person, target: Person) -> None:
    """Removes `source`, whose photos `target` now has. It is no erasure: the face and the account remain."""
    with lock_gallery():
        record_merge(source, target)
        pre_merge.send(sender=Person, source_id=source.pk, target_id=target.pk)
        record_change([source.pk], erased=True)
        Person.objects.filter(pk=source.pk).delete()
        secure_delete_after_commit(erasure=True)
