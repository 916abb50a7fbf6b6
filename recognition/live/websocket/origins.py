"""Keeps other sites' pages from opening a socket with this site's cookies.

Channels' own validator does not fit: it refuses scripts, which send no Origin, and it ignores the
port, so any other program's page on localhost would pass.
"""

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_same_origin(headers: dict[bytes, bytes]) -> bool:
    host = headers.get(b"host", b"").decode("latin-1").lower()
    origin = headers.get(b"origin", b"").decode("latin-1").lower()
    # Without this, a page whose own name has been pointed at this machine would be "same origin".
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    return b"origin" not in headers or origin in (f"http://{host}", f"https://{host}", *settings.CSRF_TRUSTED_ORIGINS)
