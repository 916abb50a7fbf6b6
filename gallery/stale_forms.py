"""Optimistic concurrency for forms: a page that is out of date must not undo or extend a later change.

A request without the hidden field, such as a script's, counts as up to date.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django import forms
from django.contrib import messages
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest

from gallery.errors import OperationRejectedError
from gallery.models import Person
from gallery.queries import parse_integers
from gallery.revisions import lock_gallery

BASELINE_FIELD = "baseline"


class BaselineField(forms.JSONField):
    """Maps each field's name to the serialised value that the page displayed."""

    widget = forms.HiddenInput

    def validate(self, value: Any) -> None:
        if not isinstance(value, dict | None):
            raise forms.ValidationError("The baseline must be a JSON object.")


class EditForm(forms.BaseForm):
    """A mixin for a form that edits stored values. It merges three ways: baseline, submitted and stored.

    Its `initial` or `instance` must be read in the `lock_for_post` block that saves `get_changes()`.
    The template must render the `baseline` field, as `{{ form }}` does.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._stored = {
            name: self._serialise(name, self.get_initial_for_field(field, name)) for name, field in self.fields.items()
        }
        self.fields[BASELINE_FIELD] = BaselineField(required=False, initial=self._stored)

    def get_changes(self) -> dict[str, Any]:
        """The cleaned value of each editable field that this user changed and nobody else did."""
        return {
            name: self.cleaned_data[name]
            for name, stored in self._stored.items()
            if not self.fields[name].disabled and self._get_submitted(name) != stored == self._get_baseline(name)
        }

    def report_outcome(self, request: HttpRequest, success_message: str = "Saved.") -> None:
        """Adds `success_message` if every value is now as submitted, and otherwise a warning for each that is not."""
        changes = self.get_changes()
        mismatches = [
            name for name, stored in self._stored.items() if name not in changes and self._get_submitted(name) != stored
        ]
        for name in mismatches:
            messages.warning(request, self._describe_mismatch(name))
        if not mismatches:
            messages.success(request, success_message)
        elif changes:
            messages.success(request, "Everything else was saved.")

    def _describe_mismatch(self, name: str) -> str:
        field = self[name]
        if self._get_submitted(name) == self._get_baseline(name):
            return f"“{field.label}” was changed after you opened this page, and keeps its newer value."
        reason = field.help_text if field.field.disabled else "It was changed after you opened this page."
        return f"Your change to “{field.label}” was not saved. {reason}"

    def _get_baseline(self, name: str) -> str:
        return (self.cleaned_data[BASELINE_FIELD] or {}).get(name, self._stored[name])

    def _get_submitted(self, name: str) -> str:
        # Django ignores data for a disabled field, but the page may be older than the lock.
        is_locked_input = self.fields[name].disabled and self[name].html_name in self.data
        return self._serialise(name, self[name].data if is_locked_input else self.cleaned_data[name])

    def _serialise(self, name: str, value: Any) -> str:
        return json.dumps(self.fields[name].prepare_value(value), cls=DjangoJSONEncoder)


def lock_for_post(request: HttpRequest) -> AbstractContextManager[object]:
    """Makes reading, comparing and saving atomic. Displaying a form takes no lock."""
    return lock_gallery() if request.method == "POST" else nullcontext()


def check_unmodified(request: HttpRequest, *people: Person) -> None:
    """Raises OperationRejectedError if any of `people` changed after the form's `revision`.

    Call it inside `lock_gallery()`.
    """
    displayed_revisions = parse_integers(request.POST.getlist("revision"))
    current = Person.objects.filter(pk__in=[person.pk for person in people])
    if displayed_revisions and current.filter(revision__gt=max(displayed_revisions)).exists():
        raise OperationRejectedError(
            "This person was changed after you opened this page, so nothing was done. Please look again."
        )
