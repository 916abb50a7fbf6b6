"""Other people's programs against a running server. Each is installed from PyPI or npm into its own directory."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import httpx
import pytest

from tests.support.galleries import render_photo
from tests.support.processes import find_program

pytestmark = pytest.mark.slow


def install(directory, *requirements):
    """Returns the new environment's Python."""
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(directory)
    python = builder.ensure_directories(directory).env_exe
    run(python, "-m", "pip", "install", "--quiet", *requirements)
    return python


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    sys.stdout.write(result.stdout)
    return result.stdout


@pytest.fixture
def key(site):
    return site.run("api_key", "Tests").stdout.split()[-1]


@pytest.fixture
def photo_paths(tmp_path):
    """Two photos of one person, then one of another."""
    files = {
        tmp_path / "enrolled.jpg": render_photo(0, 0),
        tmp_path / "probe.jpg": render_photo(0, 1),
        tmp_path / "x.jpg": render_photo(1),
    }
    for path, content in files.items():
        path.write_bytes(content)
    return list(files)


def test_the_compreface_sdk(server, key, photo_paths, tmp_path):
    python = install(tmp_path / "sdk", "compreface-sdk", "urllib3<2")
    session = Path(__file__).with_name("sdk_session.py")
    assert run(python, "-I", session, httpx.URL(server.url).port, key, *photo_paths).strip() == "passed"


def test_the_compreface_javascript_sdk(server, key, photo_paths, tmp_path):
    run(
        find_program("npm"),
        "install",
        "--prefix",
        tmp_path,
        "--ignore-scripts",
        "--no-audit",
        "@exadel/compreface-js-sdk",
    )
    session = shutil.copy(Path(__file__).with_name("sdk_session.mjs"), tmp_path)
    arguments = [server.port, key, *(path.name for path in photo_paths)]
    environment = {**os.environ, "no_proxy": "127.0.0.1"}
    assert run(find_program("node"), session, *arguments, cwd=tmp_path, env=environment).strip() == "passed"


def test_schemathesis_finds_no_server_error(server, key, tmp_path):
    python = install(tmp_path / "schemathesis", "schemathesis")
    url = f"{server.url}/api/v1/recognition/faces?subject=Ada"
    httpx.post(url, headers={"x-api-key": key}, files={"file": render_photo(0)}, trust_env=False).raise_for_status()
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    options = ["--header", f"x-api-key: {key}", "--checks", checks, "--max-examples", 60, "--seed", 1]
    run(Path(python).with_name("schemathesis"), "run", f"{server.url}/api/openapi.json", *options, cwd=tmp_path)
    assert "Traceback" not in server.output
