from django.urls import URLPattern, include, path, re_path

from recognition.api import pages
from recognition.api.service import api, reject_unknown_operation

operations, application, namespace = api.urls
# Clients differ on the final slash, and would not follow a redirect with their body.
with_slash = [
    path(f"{each.pattern}/", each.callback, name=each.name)
    for each in operations
    if isinstance(each, URLPattern) and str(each.pattern).startswith("v1/")
]

urlpatterns = [
    path("api/", include(([*with_slash, *operations], application), namespace)),
    re_path(r"^api/v1/", reject_unknown_operation, name="no_such_operation"),
    path("manage/keys/", pages.manage_api_keys, name="api_keys"),
    path("manage/keys/<int:key_id>/revoke/", pages.revoke_api_key, name="revoke_api_key"),
]
