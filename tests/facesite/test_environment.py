import os
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from facesite import environment


@pytest.mark.parametrize(
    "value", ["faces.test", "http://faces.test", "https://faces.test/sub", "https://a:b", "https://"]
)
def test_a_bad_public_url_says_what_is_wanted(monkeypatch, value):
    monkeypatch.setenv("FACESITE_URL", value)
    with pytest.raises(ImproperlyConfigured, match="must look like https://"):
        environment.read_public_url()


def test_a_bad_setting_ends_a_command_with_one_line_and_no_password(site):
    site.environment["FACESITE_DATABASE_URL"] = "mysql://me:secret@localhost/faces"
    result = site.run("erase", "Ada", check=False)
    assert result.returncode == 1
    assert result.stderr == "FACESITE_DATABASE_URL must look like postgres://user:password@host/name\n"


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_key_and_database_are_private_even_in_an_open_folder(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("FACESITE_DATA", str(tmp_path))
    key = environment.load_secret_key(environment.prepare_data_directory())
    assert len(key) >= 50
    assert environment.load_secret_key(tmp_path) == key
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("secret_key", "facesite.sqlite3")} == {0o600}


def test_the_deployment_check_is_clean_behind_a_proxy(site):
    site.environment["FACESITE_URL"] = "https://faces.test"
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_starting_django_does_not_load_the_vision_libraries(site):
    code = "import sys, django, facesite; django.setup(); print(*sorted({'cv2', 'numba'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], env=site.environment).strip() == b""
