"""Lets the gallery's pages, whose views know no vision, explain why a person is called unknown."""

from django import template
from django.template import RequestContext

from gallery.audience import get_audience
from gallery.models import Person

register = template.Library()


@register.simple_tag(takes_context=True)
def get_duplicate_records(context: RequestContext, person: Person) -> dict[int, str]:
    """The other records of `person`'s face whose names the viewer may see, by id."""
    from recognition.enrolment.duplicates import find_duplicate_records  # noqa: PLC0415 (Django imports every tag library early)

    return find_duplicate_records(person.pk, get_audience(context.request.user))
