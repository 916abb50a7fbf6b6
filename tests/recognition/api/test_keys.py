import re
import uuid

import pytest
from django.core.management import CommandError
from django.urls import reverse

from recognition.api.models import ApiKey
from tests.support.galleries import run_command


@pytest.mark.parametrize(("key", "expected"), [(None, (400, 20)), ("sesame", (400, 26)), (uuid.uuid4(), (404, 10))])
def test_every_operation_needs_a_key(create_api_client, client, key, expected):
    paths = client.get("/api/openapi.json").json()["paths"]
    operations = [(method, path.removeprefix("/api/v1/recognition")) for path in paths for method in paths[path]]
    assert len(operations) == 13
    assert {create_api_client(key).get_error(method, path) for method, path in operations} == {expected}


def test_the_command_prints_a_working_key_that_is_not_stored(create_api_client):
    key = run_command("api_key", "Front door").split()[-1]
    assert create_api_client(key)("GET", "/subjects").status_code == 200
    assert key.replace("-", "") not in str(list(ApiKey.objects.values())).replace("-", "")
    with pytest.raises(CommandError, match="printable"):
        run_command("api_key", "\x1b[2J")


def test_an_admin_sees_a_key_once_and_can_revoke_it(create_api_client, admin_client):
    key = str(admin_client.post(reverse("api_keys"), {"label": "<b>Door"}).context["new_key"])
    page = admin_client.get(reverse("api_keys")).text
    assert (key in page, "&lt;b&gt;Door" in page) == (False, True)
    assert create_api_client(key)("GET", "/subjects").status_code == 200
    admin_client.post(reverse("revoke_api_key", args=[ApiKey.objects.get().pk]))
    assert create_api_client(key).get_error("GET", "/subjects") == (404, 10)


def test_the_reference_page_loads_only_local_files(db, client):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/docs").text)
    assert "/static/ninja/swagger-ui-bundle.js" in addresses
    assert [address for address in addresses if not address.startswith("/static/")] == []
