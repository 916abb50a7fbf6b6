"""The site's URL patterns, for tests that must cover all of them."""

from django.urls import URLResolver


def list_routes(patterns, namespace=""):
    """Each URL's name and the names of its arguments."""
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from list_routes(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace)
        else:
            yield f"{namespace}{pattern.name}", list(pattern.pattern.converters)
