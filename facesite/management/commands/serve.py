import io
import os
import signal
import socket
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import segno
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from facesite.accounts.invitations import create_setup_token
from facesite.serving import certificates
from facesite.serving.addresses import format_url_host, get_lan_hosts, open_listener
from facesite.serving.load_balancing import UNAVAILABLE_LOAD
from facesite.serving.supervisor import PROCESS_CONTEXT, SupervisedProcess, get_default_worker_count, stop_processes


class Command(BaseCommand):
    help = "Runs the site: the web server and a Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", help="address to listen on (default: 127.0.0.1, or all of them with --lan)")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--workers", type=int, default=get_default_worker_count(), help="web processes (default: one a core)"
        )
        parser.add_argument("--lan", action="store_true", help="serve HTTPS to phones and computers on this network")
        parser.add_argument("--no-browser", action="store_true", help="do not open the site in a browser")

    def handle(self, host: str | None, port: int, workers: int, lan: bool, no_browser: bool, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        if lan and settings.PUBLIC_URL:
            raise CommandError("--lan is for a site with no proxy. Leave it out, or unset FACESITE_URL.")
        listener = open_listener(host or ("0.0.0.0" if lan else "127.0.0.1"), port)
        bound, port = listener.getsockname()[:2]

        # Passwords never cross a network in the clear: beyond loopback there is a TLS proxy, or our own HTTPS.
        credentials = None
        if lan or not (ip_address(bound).is_loopback or settings.PUBLIC_URL):
            credentials = certificates.issue_certificate(settings.LAN_CA_FILE, get_lan_hosts(bound))
            os.environ["FACESITE_LAN_HOSTS"] = " ".join(map(format_url_host, credentials.hosts))
            address = f"https://{format_url_host(credentials.hosts[0])}:{port}"
        else:
            address = f"http://{format_url_host(bound)}:{port}"

        self.stopping = False
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: setattr(self, "stopping", True))
        self.children: list[SupervisedProcess] = []
        try:
            self.start_web(listener, workers, credentials.server_file if credentials else None)
            if not self.stopping:
                self.children.append(SupervisedProcess("worker", "facesite.serving.worker:run_worker"))
                first_page = self.announce(address, credentials)
                if not no_browser and has_desktop():
                    threading.Thread(target=webbrowser.open, args=[first_page], daemon=True).start()
            while not self.stopping:
                for child in self.children:
                    child.restart_if_exited()
                time.sleep(0.25)
        finally:
            stop_processes(self.children)

    def start_web(self, listener: socket.socket, count: int, certificate: Path | None) -> None:
        """Returns when all of them take connections."""
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or each process starts a pool that it never uses
        loads = PROCESS_CONTEXT.RawArray("i", [UNAVAILABLE_LOAD] * count)
        for index in range(count):
            arguments = (listener, loads, index, certificate)
            on_exit = partial(loads.__setitem__, index, UNAVAILABLE_LOAD)
            self.children.append(
                SupervisedProcess("web process", "facesite.serving.web:run_web_process", *arguments, on_exit=on_exit)
            )
        while UNAVAILABLE_LOAD in loads[:] and not self.stopping:
            if not all(child.process.is_alive() for child in self.children):
                raise CommandError("A web process could not start. Its error is above.")
            time.sleep(0.01)

    def announce(self, address: str, credentials: certificates.Credentials | None) -> str:
        """Prints how to get in, and returns the page to open first."""
        first_page = (settings.PUBLIC_URL or address) + "/"
        lines = [f"Facesite is running at {address}/ (Ctrl-C stops it)", f"Its data is in {settings.DATA_DIR}"]
        if settings.PUBLIC_URL:
            lines.append(f"Your proxy serves it as {first_page}")
        if credentials:
            lines += ["", *trust_instructions(address, credentials)]
        if token := create_setup_token():
            first_page += f"join/{token}/"
            lines += ["", "There is no admin yet. This link makes one, and works once:", f"  {first_page}"]
        connection.close()
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        return first_page


def trust_instructions(address: str, credentials: certificates.Credentials) -> list[str]:
    code = io.StringIO()
    segno.make_qr(f"{address}/trust/").terminal(code, compact=True)
    return [
        code.getvalue(),
        f"On each phone or computer, scan this code or open {address}/trust/",
        "Go past the browser's warning once, and follow the steps there to trust this site's certificate.",
        *(
            ["This certificate is new: a device that trusted an earlier one must trust it again."]
            * credentials.is_new_ca
        ),
        f"  File:    {settings.LAN_CA_FILE}",
        f"  SHA-256: {credentials.fingerprint}",
    ]


def has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser on top of the link that was just printed."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
