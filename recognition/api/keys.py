"""Make and check API keys."""

import hashlib
import uuid

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from ninja.security import APIKeyHeader

from gallery.audit import record_audit_entry
from gallery.errors import OperationRejectedError
from recognition.api.errors import ApiError, ErrorCode
from recognition.api.models import MAX_LABEL_LENGTH, ApiKey


def create_key(label: str, created_by: User | AnonymousUser | None) -> uuid.UUID:
    """Returns the key, which is not stored and cannot be shown again."""
    label = label.strip()
    if not (0 < len(label) <= MAX_LABEL_LENGTH and label.isprintable()):
        raise OperationRejectedError(f"A label needs 1 to {MAX_LABEL_LENGTH} printable characters.")
    key = uuid.uuid4()
    ApiKey.objects.create(label=label, digest=_digest(key), ending=key.hex[-4:])
    record_audit_entry(created_by, f"Made the API key ending in {key.hex[-4:]}")
    return key


class ApiKeyAuthentication(APIKeyHeader):
    param_name = "x-api-key"

    def authenticate(self, request: HttpRequest, key: str | None) -> ApiKey:
        if key is None:
            raise ApiError(ErrorCode.MISSING_HEADER, "Missing header: x-api-key")
        try:
            digest = _digest(uuid.UUID(key))
        except ValueError:
            raise ApiError(ErrorCode.INVALID, "Service API key should be UUID") from None
        if found := ApiKey.objects.filter(digest=digest).first():
            return found
        raise ApiError(ErrorCode.UNKNOWN_KEY, "No such API key. It may have been revoked.")


def _digest(key: uuid.UUID) -> str:
    # A key is 122 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.bytes).hexdigest()
