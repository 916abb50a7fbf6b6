"""The project as a newcomer installs it, run from an empty folder."""

import re
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.processes import PROJECT_DIRECTORY
from tests.support.user_actions import retrain_from_page, upload_photos, wait_for_name

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]


@pytest.fixture
def wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, PROJECT_DIRECTORY], check=True
    )
    (file,) = tmp_path.glob("*.whl")
    top_level = {name.split("/")[0] for name in zipfile.ZipFile(file).namelist() if ".dist-info/" not in name}
    assert top_level == {"facesite", "gallery", "recognition"}
    return file


@pytest.fixture
def git_url():
    return f"git+{PROJECT_DIRECTORY.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_installed_copy_serves_enrols_retrains_and_recognises(source, request, site, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "pip", "install", "-q", request.getfixturevalue(source)], check=True)
    site.command = [programs / "facesite"]
    del site.environment["PYTHONPATH"]

    server = site.serve()
    admin = server.sign_up_first_admin("Grace")
    for path in ("/", "/live/", "/enrol/", "/manage/training/", "/api/docs"):
        files = re.findall(r'"(/static/[^"]+)"', admin.get(path).raise_for_status().text)
        assert {admin.get(file).status_code for file in files} == {200}
    upload_photos(admin, 0)
    retrain_from_page(site, admin)
    wait_for_name(server, 0, "Grace")
    assert "Traceback" not in server.output
