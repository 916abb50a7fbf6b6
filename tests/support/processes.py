"""Real commands, servers, workers and services for tests and benchmarks. All listen on loopback only."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

PROJECT_DIRECTORY = Path(__file__).resolve().parents[2]
PASSWORD = "plum-lantern-47"


def wait_until(condition, timeout=60, interval=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition.__qualname__} after {timeout} s"
        time.sleep(interval)
    return value


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def skip_or_fail(what):
    """Skips the test, except in CI, which must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def find_program(*names):
    return next(filter(None, map(shutil.which, names)), None) or skip_or_fail(names[0])


def read_directory_bytes(directory):
    """All files' bytes. Another process reads them, as closing a database file here would drop SQLite's locks."""
    code = "import sys, pathlib; sys.stdout.buffer.writelines(pathlib.Path(f).read_bytes() for f in sys.argv[1:])"
    files = [file for file in directory.rglob("*") if file.is_file()]
    return subprocess.run([sys.executable, "-S", "-c", code, *files], capture_output=True, check=True).stdout


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A running program whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("wb") as file:
            self.popen = psutil.Popen(
                [str(part) for part in command], stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options
            )
        self.pid = self.popen.pid

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def get_process_tree(self):
        """The process and its descendants, as psutil processes."""
        return [self.popen, *self.popen.children(recursive=True)] if self.popen.poll() is None else []

    def wait_for(self, pattern):
        def printed():
            ended = self.popen.poll() is not None
            found = re.search(pattern, self.output)
            assert found or not ended, f"it ended without printing {pattern!r}:\n{self.output}"
            return found

        return wait_until(printed, timeout=120)

    def kill(self):
        """kill -9 of this process alone."""
        self.popen.kill()
        self.popen.wait()

    def stop(self, how=signal.SIGTERM):
        family = self.get_process_tree()
        if family:
            self.popen.send_signal(how)
            with contextlib.suppress(psutil.TimeoutExpired):
                self.popen.wait(10)
        for process in filter(is_running, family):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


class Server(Process):
    url: str

    @property
    def port(self):
        return int(self.url.rsplit(":", 1)[1])

    @property
    def socket_url(self):
        return self.url.replace("http", "ws", 1) + "/ws/live/"

    @property
    def setup_link(self):
        return self.wait_for(r"http\S+/join/\S+")[0]

    def find_worker(self):
        """The Celery worker, which lowers its priority once it is ready."""
        return wait_until(lambda: next((p for p in self.get_process_tree() if p.nice() != self.popen.nice()), None))

    def create_client(self):
        return WebClient(base_url=self.url, follow_redirects=True, trust_env=False, timeout=60)

    def sign_up(self, name, username, visibility="public", link="/signup/"):
        client = self.create_client()
        fields = {"name": name, "username": username, "password": PASSWORD, "visibility": visibility, "consent": "on"}
        reply = client.submit(link, fields)
        assert "sessionid" in client.cookies, reply.text
        return client

    def sign_up_first_admin(self, name="Grace", username="grace", visibility="public"):
        return self.sign_up(name, username, visibility, self.setup_link)

    def sign_in(self, username):
        client = self.create_client()
        reply = client.submit("/login/", {"username": username, "password": PASSWORD})
        assert "sessionid" in client.cookies, reply.text
        return client


class WebClient(httpx.Client):
    def submit(self, url, fields=None, **options):
        """Posts a form as a browser would."""
        if "csrftoken" not in self.cookies:
            self.get("/login/")
        return self.post(url, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]}, **options)

    @property
    def socket_headers(self):
        """For `websockets.connect(..., additional_headers=...)`."""
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}


class SiteEnvironment(contextlib.ExitStack):
    """One machine's view of a site: a data folder and an environment."""

    def __init__(self, directory, **environment):
        super().__init__()
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.data_directory = directory / "data"
        ours = ("FACESITE_", "DJANGO_", "PYTHONUNBUFFERED")  # the last would hide output that is never flushed
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.environment = {
            **inherited,
            "FACESITE_DATA": str(self.data_directory),
            "PYTHONPATH": str(PROJECT_DIRECTORY),
            **environment,
        }
        self.command = [sys.executable, str(PROJECT_DIRECTORY / "manage.py")]

    def run(self, *arguments, check=True, **options):
        """Runs `facesite ARGUMENTS` to its end."""
        command = [*self.command, *map(str, arguments)]
        options = {"cwd": self.directory, "capture_output": True, "encoding": "utf-8", "input": "", **options}
        result = subprocess.run(command, env=self.environment, **options)
        assert not check or result.returncode == 0, result.stderr
        return result

    def run_python(self, code):
        """What the code prints, run with the site's models already imported."""
        setup = "from django.contrib.auth.models import *; from gallery.models import *\n"
        return self.run("shell", "--no-imports", "--command", setup + code).stdout.strip()

    def start(self, *arguments):
        """Starts `facesite ARGUMENTS` in the background."""
        return self.spawn([*self.command, *arguments])

    def serve(self, *arguments, workers=1, port=None):
        options = ["--no-browser", "--port", port or find_free_port(), "--workers", workers]
        server = self.spawn([*self.command, "serve", *options, *arguments], Server)
        server.url = server.wait_for(r"running at (\S+)/\s")[1]
        return server

    def start_celery_worker(self):
        """`celery worker` with its default prefork pool."""
        worker = self.spawn([sys.executable, "-m", "celery", "-A", "facesite", "worker", "-c", "1", "-l", "info"])
        worker.wait_for(r"ready\.")
        return worker

    def spawn(self, command, kind=Process):
        log = self.directory / f"{len(list(self.directory.glob('*.log')))}.log"
        process = kind(command, log, env=self.environment, cwd=self.directory)
        self.callback(process.stop)
        return process
