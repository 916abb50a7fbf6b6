"""Bursts of 24 simultaneous large uploads: the memory that they add, and a live camera's delay beside them.

python -m tests.benchmarks.uploads [--workers 2] [--bursts 2] [--image FILE]
"""

import argparse
import asyncio
import time
from collections import Counter
from pathlib import Path

import psutil

from facesite.serving.supervisor import get_default_worker_count
from tests.benchmarks.load import Summary, load_footage, run_cameras, start_site
from tests.support.upload_load import build_large_webp, measure_peak_memory, post_simultaneously

UPLOAD_COUNT = 24
BASELINE_SECONDS = 3
FRAME_RATE = 30


async def measure_bursts(server, frames, image, arguments):
    # One camera for each web process, since a blocked process delays only its own cameras.
    async with run_cameras(server, frames, arguments.workers, FRAME_RATE) as tallies:
        for _ in range(arguments.bursts):
            idle_start = time.monotonic()
            await asyncio.sleep(BASELINE_SECONDS)
            start = time.monotonic()
            with measure_peak_memory(server) as memory:
                responses = await asyncio.to_thread(post_simultaneously, server, image, UPLOAD_COUNT)
            end = time.monotonic()
            statuses = Counter(response.status_code for response in responses)
            seconds = [each.elapsed.total_seconds() for each in responses if each.status_code == 503]
            print(f"Before the burst: {Summary.from_logs(tallies, idle_start, start)}")
            print(f"During it:        {Summary.from_logs(tallies, start, end)}")
            print(
                f"  {end - start:.1f} s, statuses {dict(statuses)}, slowest 503 {max(seconds, default=0):.2f} s,"
                f" memory +{memory.added_bytes / 1e6:.0f} MB, load average {psutil.getloadavg()[0]:.1f}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=get_default_worker_count())
    parser.add_argument("--bursts", type=int, choices=(1, 2), default=2, help="a third would meet the rate limit")
    parser.add_argument("--image", type=Path, help="default: a WebP of 24.5 megapixels")
    arguments = parser.parse_args()
    image = arguments.image.read_bytes() if arguments.image else build_large_webp()
    enrolment, frames = load_footage()
    with start_site(enrolment, arguments.workers) as (_, server, _):
        asyncio.run(measure_bursts(server, frames, image, arguments))


if __name__ == "__main__":
    main()
