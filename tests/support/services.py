"""Real Redis and PostgreSQL servers on loopback, which can be stopped and started again."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.processes import Process, find_free_port, find_program


class Redis:
    def __init__(self, directory, certificate=None):
        """With `certificate`, a PEM file that also holds the key, it accepts only TLS."""
        self.directory, self.port = directory, find_free_port()
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self.port}/0"
        self.options = ["--port", self.port]
        if certificate:
            files = ["--tls-cert-file", certificate, "--tls-key-file", certificate]
            self.options = ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no", *files]
        self.executable = find_program("redis-server")

    def start(self):
        command = [self.executable, "--bind", "127.0.0.1", *self.options, "--save", ""]
        self.process = Process(command, self.directory / "redis.log", cwd=self.directory)
        self.process.wait_for("Ready to accept connections")

    def stop(self):
        self.process.stop()


class PostgreSQL:
    def __init__(self):
        # Debian keeps the server's programs off the PATH.
        self.programs = Path(find_program("initdb", *Path("/usr/lib/postgresql").glob("*/bin/initdb"))).resolve().parent
        self.directory, self.port = Path(tempfile.mkdtemp(prefix="facesite-postgres-")), find_free_port()
        self.options = {"cwd": self.directory}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(self.directory, "postgres")
            self.options["user"] = "postgres"
        self.run("initdb", "-D", "data", "-U", "facesite", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def run(self, name, *arguments):
        subprocess.run([self.programs / name, *arguments], check=True, capture_output=True, **self.options)

    def create_database(self):
        name = "site" + os.urandom(4).hex()
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "facesite", name)
        return f"postgres://facesite@127.0.0.1:{self.port}/{name}"

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-F"]
        self.process = Process(command, self.directory / "postgres.log", **self.options)
        self.process.wait_for("ready to accept connections")

    def stop(self):
        self.process.stop(signal.SIGINT)  # its "fast shutdown", which drops clients

    def remove(self):
        self.stop()
        shutil.rmtree(self.directory)
