"""The site's revision: one number that rises with every change that a camera could notice."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from gallery.models import Erasure, Person, SiteSettings
from gallery.signals import gallery_changed


def get_current_revision() -> int:
    """Written out, since it is polled, and building the query costs several times what running it does."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT revision FROM {SiteSettings._meta.db_table} WHERE id = 1")
        return int((cursor.fetchone() or [0])[0])


@contextmanager
def lock_gallery() -> Iterator[SiteSettings]:
    """A transaction that has the gallery to itself, so that revisions are committed in order."""
    with transaction.atomic():
        yield SiteSettings.objects.select_for_update().get_or_create(pk=1)[0]


def record_change(person_ids: Collection[int] = (), *, erased: bool = False) -> int:
    """Raises the revision and returns it. With no ids, it makes cameras check settings and rights again."""
    with lock_gallery() as site:
        site.revision += 1
        site.save(update_fields=["revision"])
        if erased:
            Erasure.objects.bulk_create(Erasure(person_id=each, revision=site.revision) for each in person_ids)
        else:
            Person.objects.filter(pk__in=person_ids).update(revision=site.revision)
        if person_ids:
            gallery_changed.send(sender=Person, person_ids=list(person_ids), erased=erased)
        return site.revision
