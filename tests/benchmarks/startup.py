"""How soon `facesite serve` is ready on its second start, and how long a small command takes."""

import statistics
import tempfile
import time
from pathlib import Path

from facesite.serving.supervisor import get_default_worker_count
from tests.support.faces import encode_jpeg, load_astronaut
from tests.support.processes import SiteEnvironment
from tests.support.socket_client import CameraClient

RUNS = 5


def time_start(site, frame):
    started = time.perf_counter()
    server = site.serve(workers=get_default_worker_count())
    with server.create_client() as visitor:
        visitor.get("/healthz").raise_for_status()
    ready = time.perf_counter() - started
    with CameraClient(server.socket_url, open_timeout=60) as camera:
        camera.request_reply(frame)
    answered = time.perf_counter() - started
    server.stop()
    return ready, answered


def time_command(site):
    started = time.perf_counter()
    site.run("api_key", "Benchmark")
    return time.perf_counter() - started


def main():
    frame = encode_jpeg(load_astronaut())
    with tempfile.TemporaryDirectory() as directory, SiteEnvironment(Path(directory)) as site:
        time_start(site, frame)
        ready, answered = zip(*(time_start(site, frame) for _ in range(RUNS)), strict=True)
        commands = [time_command(site) for _ in range(RUNS)]
    for label, seconds in (("serve answers /healthz", ready), ("and a first frame", answered), ("api_key", commands)):
        print(f"{label}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
