"""The API's time per photo and its throughput, on loopback: python -m tests.benchmarks.api [REQUESTS]"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from facesite.serving.supervisor import get_default_worker_count
from tests.benchmarks.commands import render_camera_photo
from tests.support.processes import SiteEnvironment

PEOPLE, CLIENTS = 13, 8


def summary(seconds):
    middle, high = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {1000 * middle:.1f} ms, 95th percentile {1000 * high:.1f} ms"


def main(requests=1000):
    with tempfile.TemporaryDirectory() as scratch, SiteEnvironment(Path(scratch)) as site:
        headers = {"x-api-key": site.run("api_key", "Benchmark").stdout.split()[-1]}
        server = site.serve(workers=get_default_worker_count())
        url = f"{server.url}/api/v1/recognition"

        def send(work):
            """The seconds that each (path, image) took, on one connection."""
            with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=120) as client:
                return [client.post(p, files={"file": i}).raise_for_status().elapsed.total_seconds() for p, i in work]

        def send_from_all_clients(work):
            with ThreadPoolExecutor(CLIENTS) as pool:
                return [each for part in pool.map(send, (work[n::CLIENTS] for n in range(CLIENTS))) for each in part]

        examples = [
            (f"/faces?subject={p}", render_camera_photo(p, number)) for p in range(PEOPLE) for number in range(5)
        ]
        print("add, one client:", summary(send(examples)[5:]))
        site.run("retrain")
        probes = [("/recognize", render_camera_photo(p, number)) for p in range(PEOPLE) for number in range(5, 10)]
        send_from_all_clients(probes)  # warms each web process
        work = [probes[index % len(probes)] for index in range(requests)]
        print("recognize, one client:", summary(send(work[: requests // 4])))
        started = time.perf_counter()
        seconds = send_from_all_clients(work)
        rate = requests / (time.perf_counter() - started)
        print(f"recognize, {CLIENTS} clients: {rate:.0f} photos/s, {summary(seconds)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
