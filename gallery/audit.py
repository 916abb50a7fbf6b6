from django.contrib.auth.models import AnonymousUser, User

from gallery.models import AuditEntry, Person


def record_audit_entry(actor: User | AnonymousUser | None, action: str, person: Person | None = None) -> None:
    """Logs what an admin did; `actor` is None for the command line and the API. `action` must quote no name."""
    AuditEntry.objects.create(
        actor_id=actor.pk if actor else None,
        by_account=actor is not None,
        action=action,
        person=person,
        person_number=person.pk if person else None,
    )
