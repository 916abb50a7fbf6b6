"""Fills in a page's forms for Django's test client, with the fields that a browser would send."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client


@dataclass
class Form:
    actions: list[str]  # the form's own, then each button's `formaction`
    fields: dict[str, list[str]] = field(default_factory=dict)


class FormParser(HTMLParser):
    def __init__(self, page_path):
        super().__init__()
        self.page_path, self.forms, self.select_name = page_path, [], None

    def handle_starttag(self, tag, attribute_pairs):
        attributes = dict(attribute_pairs)
        if tag == "form":
            self.forms.append(Form([attributes.get("action", self.page_path)]))
        elif "formaction" in attributes:
            self.forms[-1].actions.append(attributes["formaction"])
        elif tag == "select":
            self.select_name = attributes.get("name")
        elif tag == "option" and "selected" in attributes:
            self.forms[-1].fields[self.select_name] = [attributes["value"]]
        elif tag == "input" and "name" in attributes and "disabled" not in attributes:
            is_choice = attributes.get("type") in ("checkbox", "radio")
            if "checked" in attributes or not is_choice:
                value = attributes.get("value", "on" if is_choice else "")
                self.forms[-1].fields.setdefault(attributes["name"], []).append(value)


def parse_form(response, action=None):
    """The fields of the first form in `response` that posts to `action`, by default the page's own path."""
    parser = FormParser(response.request["PATH_INFO"])
    parser.feed(response.text)
    return next(form.fields for form in parser.forms if (action or parser.page_path) in form.actions)


def post_form(client, action, fields, **options):
    """A `bytes` value is sent as a file, and a None value is left out like an unticked checkbox."""
    data = {
        name: SimpleUploadedFile(f"{name}.jpg", value) if isinstance(value, bytes) else value
        for name, value in fields.items()
        if value is not None
    }
    return client.post(action, data, **options)


def build_browser_client(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client
