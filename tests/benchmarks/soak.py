"""Sixteen cameras for ten minutes, while people enrol, the site retrains and people are erased.

python -m tests.benchmarks.soak [--minutes 10]

Fails if there is any error, or if memory or delay grows between the start and the end.
"""

import argparse
import asyncio
import itertools
import statistics
import threading
import time

from facesite.serving.supervisor import get_default_worker_count
from tests.benchmarks.load import Summary, get_memory_megabytes, load_footage, run_cameras, start_site
from tests.support.faces import encode_jpeg, get_jitter, load_astronaut, render_scene
from tests.support.socket_client import CameraClient, get_enrolment_url, get_face_names

CAMERAS, FPS, PERIODS = 16, 15, 10
# Sign-ups are rate limited, so the members come no faster than this.
SECONDS_PER_MEMBER = 20
MEMORY_GROWTH, DELAY_GROWTH_MS = 1.1, 10


def come_and_go(site, server, stop):
    """Returns, for each member, how many seconds their name outlasted the erasure."""
    portrait = load_astronaut()[20:240, 130:320].mean(axis=2).astype("uint8")
    frames = [encode_jpeg(render_scene(portrait, scale=1.6, **get_jitter(index))) for index in range(44)]
    lingering = []
    for number in itertools.count():
        due, name = time.monotonic() + SECONDS_PER_MEMBER, f"Member {number}"
        member = server.sign_up(name, f"member{number}")
        with CameraClient(get_enrolment_url(server), member.socket_headers) as camera:
            assert "saved" in camera.run_capture(frames)
        site.run_python(
            f"from gallery.review import approve_people; approve_people([Person.objects.get(name='{name}').pk])"
        )
        site.run("retrain")
        with CameraClient(server.socket_url) as camera:
            camera.wait_for_names(frames, name)
            member.submit("/me/erase/").raise_for_status()
            erased = time.monotonic()
            camera.play_until(frames, lambda reply: get_face_names(reply) == [None])
            lingering.append(time.monotonic() - erased)
        if stop.wait(due - time.monotonic()):
            return lingering
    raise AssertionError


async def soak(site, server, frames, seconds):
    stop, periods = threading.Event(), []
    async with run_cameras(server, frames, CAMERAS, FPS) as tallies:
        members = asyncio.create_task(asyncio.to_thread(come_and_go, site, server, stop))
        try:
            for _ in range(PERIODS):
                start = time.monotonic()
                await asyncio.wait([members], timeout=seconds / PERIODS)
                if members.done():
                    members.result()
                periods.append((Summary.from_logs(tallies, start, time.monotonic()), get_memory_megabytes(server)))
                print(f"{periods[-1][0]}, memory {periods[-1][1]:.0f} MB", flush=True)
        finally:
            stop.set()
        lingering = await members
    return periods, lingering, sum(tally.errors for tally in tallies)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    enrolment, frames = load_footage()
    with start_site(enrolment, get_default_worker_count()) as (site, server, _):
        periods, lingering, errors = asyncio.run(soak(site, server, frames, 60 * arguments.minutes))
        complaints = [line for line in server.output.splitlines() if "ERROR" in line or "Traceback" in line]

    # The first period is left out: code is still being loaded then.
    early, late = periods[1:4], periods[-3:]
    memory = [statistics.mean(megabytes for _, megabytes in part) for part in (early, late)]
    delay = [statistics.mean(summary.p95_ms for summary, _ in part) for part in (early, late)]
    print(f"{len(lingering)} enrolments, retrains and erasures; a name lingered at most {max(lingering):.2f} s")
    print(f"Memory {memory[0]:.0f} to {memory[1]:.0f} MB; 95% delay {delay[0]:.1f} to {delay[1]:.1f} ms")
    print(f"{errors} error replies, {len(complaints)} errors in the log", *complaints, sep="\n")
    flat = memory[1] <= MEMORY_GROWTH * memory[0] and delay[1] <= delay[0] + DELAY_GROWTH_MS
    raise SystemExit(0 if flat and not errors and not complaints and max(lingering) < 1 else "The soak failed.")


if __name__ == "__main__":
    main()
