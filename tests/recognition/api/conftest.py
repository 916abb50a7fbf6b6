import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from recognition.api.keys import create_key
from tests.support.galleries import render_photo


class ApiClient:
    """A client with a key, and no CSRF token."""

    def __init__(self, key):
        self.client = Client(enforce_csrf_checks=True, headers={} if key is None else {"x-api-key": str(key)})

    def __call__(self, method, path, *, image=None, json=None):
        send, url = getattr(self.client, method.lower()), f"/api/v1/recognition{path}"
        if image is not None:
            return send(url, {"file": SimpleUploadedFile("image.jpg", image)})
        return send(url) if json is None else send(url, json, content_type="application/json")

    def add_examples(self, subject, face, count=5):
        replies = [
            self("POST", f"/faces?subject={subject}", image=render_photo(face, number)) for number in range(count)
        ]
        assert [reply.status_code for reply in replies] == [201] * count
        return [reply.json()["image_id"] for reply in replies]

    def find_nearest_subjects(self, face):
        return self("POST", "/recognize", image=render_photo(face)).json()["result"][0]["subjects"]

    def get_error(self, *arguments, **body):
        reply = self(*arguments, **body)
        assert reply.json().keys() == {"message", "code"}
        return reply.status_code, reply.json()["code"]


@pytest.fixture
def create_api_client(db):
    return ApiClient


@pytest.fixture
def api(db):
    return ApiClient(create_key("Tests", created_by=None))
