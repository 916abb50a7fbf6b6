"""Many cameras on one server: delay, fairness past capacity, CPU per frame, bursts and background work.

python -m tests.benchmarks.cameras [--seconds 20] [--workers 2] [--no-peers]
"""

import argparse
import asyncio
import time
from contextlib import nullcontext
from functools import partial

from facesite.serving.supervisor import get_default_worker_count
from tests.benchmarks.load import Summary, get_cpu_seconds, load_footage, run_cameras, start_site, write_people
from tests.benchmarks.research import PeerProcess
from tests.support.faces import encode_jpeg, load_orl_people, render_scene
from tests.support.socket_client import CameraClient

LOADS = [(1, 30), (8, 15), (32, 15), (64, 15), (64, 30), (64, 60)]
SETTLING_SECONDS = 2


async def measure(label, server, frames, count, fps, meanwhile):
    """Prints a summary, and returns the server's CPU seconds a frame."""
    async with run_cameras(server, frames, count, fps) as tallies:
        await asyncio.sleep(SETTLING_SECONDS)
        start, cpu = time.monotonic(), get_cpu_seconds(server)
        await asyncio.to_thread(meanwhile)
        end, cpu = time.monotonic(), get_cpu_seconds(server) - cpu
    summary = Summary.from_logs(tallies, start, end)
    print(f"{count:2} x {fps} fps {label:17} {summary}, server CPU {1000 * cpu / summary.replies:.2f} ms a frame")
    return cpu / summary.replies


def beside_peer(peers, frames, measure_ours):
    """The fastest peer's bare loop runs on the same frames just before and just after, and its better time counts."""
    before = peers.call("seconds_per_frame", frames)
    ours = measure_ours()
    theirs = min(before, peers.call("seconds_per_frame", frames))
    print(f"{'':29} which is {ours / theirs:.2f} of YuNet and Eigenfaces' {1000 * theirs:.2f} ms")


def flat_out(server, frames):
    """Searches go by the clock, so this cost is the floor: it is spread over far more frames than a camera sends."""
    with CameraClient(server.socket_url) as camera:
        cpu = get_cpu_seconds(server)
        count = len([camera.request_reply(frame) for frame in (frames + frames[::-1]) * 5])
        print(f"One camera, flat out: server CPU {1000 * (get_cpu_seconds(server) - cpu) / count:.2f} ms a frame")


def burst(server, frames):
    with CameraClient(server.socket_url) as camera:
        camera.request_reply(frames[0])
        for index in range(600):
            camera.socket.send(frames[index % len(frames)])
        sent, replies = time.monotonic(), 1
        while camera.receive_reply()["frame"] < 601:
            replies += 1
        print(f"Burst of 600 frames: {replies} answered, the last {1000 * (time.monotonic() - sent):.0f} ms later")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each load")
    parser.add_argument("--workers", type=int, default=get_default_worker_count())
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    enrolment, frames = load_footage()
    print(f"640x480 frames of {sum(map(len, frames)) / len(frames) / 1000:.0f} kB, {arguments.workers} web processes")

    with start_site(enrolment, arguments.workers) as (site, server, admin):
        newcomers = write_people(site.directory / "new", {f"{name} again": p for name, p in load_orl_people().items()})
        large = encode_jpeg(render_scene(next(iter(load_orl_people().values()))[0], size=(3840, 2160), scale=8))

        def send_large_frames():
            with CameraClient(server.socket_url) as camera:
                camera.request_reply(large)

        def for_a_while(work):
            def repeat():
                deadline = time.monotonic() + arguments.seconds
                while time.monotonic() < deadline:
                    work()

            return repeat

        def steady(count, fps):
            return asyncio.run(measure("", server, frames, count, fps, lambda: time.sleep(arguments.seconds)))

        with nullcontext() if arguments.no_peers else PeerProcess() as peers:
            if peers:
                gallery = {
                    person: [*map(encode_jpeg, photos[:5])] for person, photos in enumerate(load_orl_people().values())
                }
                peers.call("train", "YuNet", "Eigenfaces", gallery)
            for load in LOADS:
                if peers:
                    beside_peer(peers, frames, partial(steady, *load))
                else:
                    steady(*load)
        flat_out(server, frames)
        burst(server, frames)
        background = {
            "with 4K frames": for_a_while(send_large_frames),
            "with admin pages": for_a_while(lambda: admin.get("/manage/people/").raise_for_status()),
            "with retraining": for_a_while(lambda: site.run("retrain")),
            "with an import": lambda: site.run("import_people", newcomers),
        }
        for label, work in background.items():
            asyncio.run(measure(label, server, frames, 16, 15, work))


if __name__ == "__main__":
    main()
