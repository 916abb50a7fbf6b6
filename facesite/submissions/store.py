"""Stores the response to each form submission, where every web process can read it.

A response may hold a session cookie, an API key or a name. It is encrypted with a key that is derived from the
submission id, which the server does not keep, so neither the database nor `SECRET_KEY` can decrypt it.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import orjson
from cryptography.fernet import Fernet
from django.conf import settings
from django.core.signing import b64_encode
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from facesite.models import Submission


@dataclass(frozen=True)
class StoredResponse:
    path: str
    headers: dict[str, str]
    text: str
    cookies: dict[str, tuple[str, dict[str, Any]]]  # name: (value, attributes)
    request_cookies: dict[str, str]  # those that identify the browser

    @classmethod
    def from_response(cls, request: HttpRequest, response: HttpResponse) -> StoredResponse:
        identifying_names = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)
        return cls(
            path=request.path,
            headers=dict(response.headers),
            text=response.text,
            cookies={name: (morsel.value, dict(morsel)) for name, morsel in response.cookies.items()},
            request_cookies={name: request.COOKIES.get(name, "") for name in identifying_names},
        )

    @property
    def redirect_url(self) -> str | None:
        """None if the view rendered a page."""
        return self.headers.get("Location")

    def is_owned_by(self, request: HttpRequest) -> bool:
        """Whether `request` has the submitting browser's path and cookies, from before or after this response.

        Replay precedes the CSRF check. Without this test, another site could replay its own sign-in into a browser.
        """
        return request.path == self.path and all(
            constant_time_compare(request.COOKIES.get(name, ""), value)
            or (name in self.cookies and constant_time_compare(request.COOKIES.get(name, ""), self.cookies[name][0]))
            for name, value in self.request_cookies.items()
        )

    def build_page(self) -> HttpResponse:
        return HttpResponse(self.text, headers=self.headers)

    def copy_cookies_to(self, response: HttpResponse) -> None:
        for name, (value, attributes) in self.cookies.items():
            response.cookies[name] = value
            response.cookies[name].update(attributes)


def derive_key(request: HttpRequest) -> str:
    """Equal for two POST requests only if their paths, fields (with the submission id) and files are equal."""
    file_digests = []
    for name, files in request.FILES.lists():
        for file in files:
            file_digests.append((name, hashlib.file_digest(file.file, "sha256").hexdigest()))  # type: ignore[call-overload]
            file.seek(0)
    content = ascii((request.path, list(request.POST.lists()), file_digests))
    return b64_encode(salted_hmac(__name__, content, algorithm="sha256").digest()).decode()


def claim_submission(key: str) -> bool:
    """True for only one of the requests with this `key`, until `release_submission`."""
    return Submission.objects.get_or_create(pk=_compute_digest(key))[1]


def release_submission(key: str) -> None:
    Submission.objects.filter(pk=_compute_digest(key)).delete()


def save_response(key: str, response: StoredResponse) -> None:
    ciphertext = _build_cipher(key).encrypt(orjson.dumps(response))
    Submission.objects.filter(pk=_compute_digest(key)).update(encrypted_response=ciphertext)


def load_response(key: str) -> StoredResponse | None:
    """None if `key` is unknown, or if its request is still in progress."""
    ciphertext = Submission.objects.filter(pk=_compute_digest(key)).values_list("encrypted_response", flat=True).first()
    return StoredResponse(**orjson.loads(_build_cipher(key).decrypt(bytes(ciphertext)))) if ciphertext else None


def _compute_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _build_cipher(key: str) -> Fernet:
    return Fernet(key + "=")
