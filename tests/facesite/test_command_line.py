"""Commands as a shell runs them: piped, redirected and interrupted."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.galleries import get_portrait, render_photo, write_people, write_video
from tests.support.processes import SiteEnvironment, read_directory_bytes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and pipes")

# Runs a command, and sends it a signal as it calls a function.
SIGNAL_AT = """
import os, signal, sys
from pkgutil import resolve_name
import django
from facesite.cli import main
os.environ["DJANGO_SETTINGS_MODULE"] = "facesite.settings"
django.setup()
number, owner, name = int(sys.argv.pop(1)), resolve_name(sys.argv.pop(1)), sys.argv.pop(1)
if number != signal.SIGKILL:
    signal.signal(number, signal.SIG_DFL)  # the tests may run under nohup
function = getattr(owner, name)
setattr(owner, name, lambda *given, **named: signal.raise_signal(number) or function(*given, **named))
main()
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with SiteEnvironment(tmp_path_factory.mktemp("site")) as site:
        site.run("import_people", write_people(site.directory / "people", {"Ada": 0, "Ben": 1}))
        (site.directory / "ada.jpg").write_bytes(render_photo(0))
        yield site


def run_into(site, output, *arguments):
    return site.run(*arguments, check=False, capture_output=False, stdout=output, stderr=subprocess.PIPE)


def run_unread(site, *arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        return run_into(site, pipe, *arguments)


def signalled(site, number, owner, name, *arguments):
    command = [site.command[0], "-c", SIGNAL_AT, str(int(number)), owner, name, *arguments]
    return subprocess.run(command, env=site.environment, cwd=site.directory, capture_output=True, encoding="utf-8")


def test_a_reader_that_leaves_ends_a_command_quietly(site):
    result = run_unread(site, "identify", "ada.jpg")
    assert (result.returncode, result.stderr) == (141, "")


def test_a_reader_that_leaves_does_not_cut_the_table_short(site):
    result = run_unread(site, "identify", "people", "--csv", "whole.csv")
    assert (result.returncode, result.stderr) == (0, "")
    assert len((site.directory / "whole.csv").read_text().splitlines()) == 11


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
def test_output_that_cannot_be_written_is_an_error_in_words(site):
    with Path("/dev/full").open("wb") as full:
        result = run_into(site, full, "--version")
    assert (result.returncode, result.stderr) == (1, "Could not write to standard output: No space left on device.\n")


def test_a_video_that_is_interrupted_keeps_what_was_found(site):
    write_video(site.directory / "long.mp4", [get_portrait(0)], frames_per_photo=30)
    arguments = "identify", "ada.jpg", "long.mp4", "--csv", "part.csv"
    result = signalled(site, signal.SIGTERM, "tqdm:tqdm", "set_postfix_str", *arguments)
    assert (result.returncode, result.stderr) == (130, "")
    assert result.stdout.startswith("ada.jpg: Ada") and "long.mp4: 1 frame\n  0:00.0 to 0:00.0  Ada" in result.stdout
    assert len((site.directory / "part.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_backup_leaves_no_faces_behind(site, tmp_path, name):
    result = signalled(site, signal.Signals[name], "tqdm:tqdm", "update", "backup", tmp_path / "backup")
    assert (result.returncode, result.stderr, list(tmp_path.iterdir())) == (130, "", [])


def test_a_change_that_is_final_is_finished_and_reported(site):
    site.run("backup", "both")
    erased = signalled(site, signal.SIGINT, "gallery.secure_delete", "truncate_log", "erase", "Ben", "--yes")
    assert (erased.returncode, erased.stdout[:6]) == (0, "Erased")
    restored = signalled(site, signal.SIGINT, "gallery.secure_delete", "truncate_log", "restore", "both", "--replace")
    assert restored.returncode == 0 and "Reapplied" in restored.stdout


def test_the_question_before_an_erasure_stays_out_of_the_log(site):
    result = site.run("erase", "Ada", input="n\n", check=False)
    assert result.stdout == "" and "[y/N]" in result.stderr


@pytest.mark.parametrize("command", [("identify", "people", "--csv"), ("evaluate", "people", "--html")])
def test_a_report_never_replaces_a_photo(site, command):
    assert "would overwrite ada.jpg" in site.run(*command, "ada.jpg", check=False).stderr
    assert (site.directory / "ada.jpg").read_bytes() == render_photo(0)


def test_killed_restore_leaves_no_copy(site, tmp_path):
    site.run("backup", "killed")
    with SiteEnvironment(tmp_path / "target", TMPDIR=str(tmp_path), SQLITE_TMPDIR=str(tmp_path)) as target:
        result = signalled(
            target, signal.SIGKILL, "facesite.backups", "copy_rows", "restore", site.directory / "killed"
        )
    assert result.returncode == -signal.SIGKILL
    assert b"JFIF" not in read_directory_bytes(tmp_path)
