"""Read an operation's parameters from wherever CompreFace's clients put them."""

from typing import Any

from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict
from ninja.parser import Parser


def get_parameters(request: HttpRequest) -> dict[str, Any]:
    """The form fields and the query string's parameters. The query string takes precedence."""
    is_urlencoded = request.content_type == "application/x-www-form-urlencoded"
    fields = QueryDict(request.body) if is_urlencoded else request.POST  # Django parses the body only of a POST
    parameters: dict[str, Any] = fields.dict() | request.GET.dict()
    # The JavaScript SDK appends this option to `?subject=NAME` with a second question mark.
    subject, separator, threshold = parameters.get("subject", "").partition("?det_prob_threshold=")
    return parameters | {"subject": subject, "det_prob_threshold": threshold} if separator else parameters


class ParameterParser(Parser):
    """Django Ninja calls `parse_querydict` for query parameters, after it has checked the key."""

    def parse_querydict(
        self, data: MultiValueDict[str, Any], list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        return get_parameters(request)
