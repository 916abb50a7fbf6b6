"""The site's state that an open page must follow while it has no camera socket."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from gallery.models import SiteSettings
from recognition.live import startup


@require_safe
def get_site_status(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"learning": SiteSettings.load().learn_strangers, "warming_up": startup.is_warming_up()})
