import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.processes import SiteEnvironment


@pytest.mark.slow
def test_identical_submissions_to_two_machines_act_once(postgres, tmp_path):
    database_url = postgres.create_database()
    with (
        SiteEnvironment(tmp_path / "first", FACESITE_DATABASE_URL=database_url) as first_site,
        SiteEnvironment(tmp_path / "second", FACESITE_DATABASE_URL=database_url) as second_site,
    ):
        servers = [first_site.serve(), second_site.serve()]
        admin = servers[0].sign_up_first_admin()
        hidden_fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', admin.get("/manage/keys/").text)

        def submit_and_read_key(server):
            with server.create_client() as client:
                client.cookies = admin.cookies
                page = client.post("/manage/keys/", data=dict(hidden_fields, label="Hall")).text
            return re.search(r'class="secret">(.+?)<', page)[1]

        with ThreadPoolExecutor(8) as threads:
            assert len(set(threads.map(submit_and_read_key, servers * 4))) == 1
        assert admin.get("/manage/keys/").text.count("/revoke/") == 1
