from typing import Any

from django.dispatch import receiver

from gallery.models import Person
from gallery.signals import pre_consent_withdrawal


@receiver(pre_consent_withdrawal)
def handle_withdrawn_consent(person: Person, **kwargs: Any) -> int:
    from recognition.enrolment import suspension  # noqa: PLC0415 (every command would load the vision core)

    return suspension.suspend_other_records(person)
