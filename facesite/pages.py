"""Pages that anyone may open."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control

from facesite.mosaic import render_mosaic
from gallery.admins import get_admins


def show_home(request: HttpRequest) -> HttpResponse:
    return render(request, "facesite/home.html", {"has_admin": get_admins().exists()})


@cache_control(public=True, max_age=24 * 3600)
def serve_mosaic(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_mosaic(), content_type="image/webp")


def show_certificate_instructions(request: HttpRequest) -> HttpResponse:
    if not settings.LAN_HOSTS:
        raise Http404
    return render(request, "facesite/trust.html")


def serve_ca_certificate(request: HttpRequest) -> HttpResponse:
    if not settings.LAN_HOSTS:
        raise Http404
    return HttpResponse(settings.LAN_CA_FILE.read_bytes(), content_type="application/x-x509-ca-cert")
