"""The API object: its routes, and how each kind of error is told to a client."""

import logging
from functools import partial

from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError

from gallery.errors import OperationRejectedError
from recognition.api import examples, recognise, subjects
from recognition.api.errors import ApiError, ErrorCode
from recognition.api.keys import ApiKeyAuthentication
from recognition.api.parameters import ParameterParser
from recognition.decoding import BUSY_HEADERS, BUSY_MESSAGE
from recognition.enrolment.selection import MultipleFacesError, NoUsableFaceError
from recognition.media.budget import BudgetExhaustedError
from recognition.media.errors import InvalidMediaError

logger = logging.getLogger(__name__)

CODES: dict[type[Exception], ErrorCode] = {
    NoUsableFaceError: ErrorCode.NO_FACE,
    MultipleFacesError: ErrorCode.SEVERAL_FACES,
    InvalidMediaError: ErrorCode.BAD_FILE,
    OperationRejectedError: ErrorCode.INVALID,
    HttpError: ErrorCode.INVALID,
    MultiPartParserError: ErrorCode.INVALID,
    SuspiciousOperation: ErrorCode.INVALID,
}


class Reference(Swagger):
    template = "api/reference.html"


api = NinjaAPI(
    title="Facesite API",
    version="1",
    description="CompreFace’s recognition API. An admin makes keys under Manage, API keys.",
    urls_namespace="api",
    auth=ApiKeyAuthentication(),
    parser=ParameterParser(),
    docs=Reference(
        settings={
            "validatorUrl": None,  # or it sends the document's address to its makers' online validator
            "deepLinking": False,  # its links sit inside buttons, which confuses screen readers
            "defaultModelsExpandDepth": -1,
            "syntaxHighlight": False,
        }
    ),
)
for router in (recognise.router, examples.router, subjects.router):
    api.add_router("/v1/recognition", router)


def build_error_response(code: ErrorCode, message: str, status: int | None = None) -> HttpResponse:
    return JsonResponse({"message": message, "code": code}, status=status or code.status)


@csrf_exempt
def reject_unknown_operation(request: HttpRequest) -> HttpResponse:
    return build_error_response(
        ErrorCode.UNDEFINED, "No such operation. This site has only the recognition service.", 404
    )


def explain(code: ErrorCode, request: HttpRequest, error: Exception) -> HttpResponse:
    return build_error_response(code, str(error))


@api.exception_handler(ApiError)
def refuse(request: HttpRequest, error: ApiError) -> HttpResponse:
    return build_error_response(error.code, str(error))


@api.exception_handler(ValidationError)
def explain_invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    code = (
        ErrorCode.MISSING_PARAMETER if first["type"] == "missing" and first["loc"][0] == "query" else ErrorCode.INVALID
    )
    return build_error_response(code, f"{first['loc'][-1]}: {first['msg']}")


@api.exception_handler(BudgetExhaustedError)
def explain_busy(request: HttpRequest, error: BudgetExhaustedError) -> HttpResponse:
    return JsonResponse({"message": BUSY_MESSAGE, "code": ErrorCode.UNDEFINED}, status=503, headers=BUSY_HEADERS)


def explain_outage(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The database refused an API request: %s", error)
    return build_error_response(
        ErrorCode.UNDEFINED, "The database is unavailable. Nothing was changed. Try again shortly.", 503
    )


for kind, code in CODES.items():
    api.exception_handler(kind)(partial(explain, code))
for outage in (OperationalError, InterfaceError):
    api.exception_handler(outage)(explain_outage)
