"""The load generator, and the site it is aimed at. It only ever talks to a server that it started on loopback."""

import asyncio
import contextlib
import os
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import orjson
from PIL import Image
from websockets.asyncio.client import connect

from tests.support.faces import load_orl_people, render_jpeg_clip, render_scene
from tests.support.processes import SiteEnvironment
from tests.support.socket_client import CameraClient, get_enrolment_url, read_video_jpegs
from tests.support.upload_load import get_resident_bytes

NAME = "Ada"


def load_footage():
    """640x480 frames of one person, to enrol from and to play: a real webcam clip if the research data is there."""
    if research_directory := os.environ.get("FACESITE_TEST_SHARED"):
        path = Path(research_directory) / "faces/video/webcam/talking_face.mp4"
        return read_video_jpegs(path, 0, 400, size=(640, 480)), read_video_jpegs(path, 1000, 300, size=(640, 480))
    photos = next(iter(load_orl_people().values()))
    return render_jpeg_clip(photos[:5]), render_jpeg_clip(photos[5:], 44)


def write_people(directory, people):
    for name, photos in people.items():
        (directory / name).mkdir(parents=True)
        for index, photo in enumerate(photos):
            Image.fromarray(render_scene(photo)).save(directory / name / f"{index}.jpg", quality=90)
    return directory


@contextlib.contextmanager
def start_site(enrolment_frames, workers):
    """A trained site that knows the ORL people and, by guided capture, the person in the frames."""
    with tempfile.TemporaryDirectory() as directory, SiteEnvironment(Path(directory)) as site:
        others = dict(list(load_orl_people().items())[1:])
        site.run("import_people", write_people(site.directory / "people", others), "--public")
        server = site.serve(workers=workers)
        admin = server.sign_up_first_admin(NAME, "ada")
        with CameraClient(get_enrolment_url(server), admin.socket_headers) as camera:
            camera.play_until(enrolment_frames, lambda reply: "saved" in reply)
        site.run("retrain")
        yield site, server, admin


@dataclass
class ReplyLog:
    """One camera's replies."""

    times: list[float] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)
    named: list[bool] = field(default_factory=list)
    errors: int = 0


@dataclass
class Summary:
    replies: int
    slowest_fps: float
    fastest_fps: float
    median_ms: float
    p95_ms: float
    named: float

    @classmethod
    def from_logs(cls, tallies, start, end):
        chosen = [(start <= np.array(tally.times)) & (np.array(tally.times) < end) for tally in tallies]
        delays = np.concatenate([np.array(tally.delays)[mask] for tally, mask in zip(tallies, chosen, strict=True)])
        named = np.concatenate([np.array(tally.named)[mask] for tally, mask in zip(tallies, chosen, strict=True)])
        rates = [mask.sum() / (end - start) for mask in chosen]
        return cls(len(delays), min(rates), max(rates), *1000 * np.percentile(delays, [50, 95]), named.mean())

    def __str__(self):
        return (
            f"{self.slowest_fps:5.1f} to {self.fastest_fps:5.1f} replies/s each, delay median {self.median_ms:5.1f} ms,"
            f" 95% {self.p95_ms:5.1f} ms, named {self.named:6.1%}"
        )


@contextlib.asynccontextmanager
async def run_cameras(server, frames, count, fps):
    """Cameras that send on schedule whether or not they are answered. Yields a Tally for each."""
    tallies = [ReplyLog() for _ in range(count)]
    async with contextlib.AsyncExitStack() as stack:
        sockets = []
        for _ in range(count):
            socket = await stack.enter_async_context(connect(server.socket_url, proxy=None, compression=None))
            await socket.send(frames[0])
            await socket.recv()
            sockets.append(socket)
        async with asyncio.TaskGroup() as group:
            tasks = []
            for index, (socket, tally) in enumerate(zip(sockets, tallies, strict=True)):
                sent = {}
                tasks.append(group.create_task(_send(socket, frames, fps, index / count, sent)))
                tasks.append(group.create_task(_listen(socket, sent, tally)))
            yield tallies
            for task in tasks:
                task.cancel()


async def _send(socket, frames, fps, phase, sent):
    # There and back again, so that the picture never jumps.
    loop = [*frames, *reversed(frames)]
    due, position = time.monotonic() + phase / fps, 1
    while True:
        await asyncio.sleep(due - time.monotonic())
        position += 1
        sent[position] = time.monotonic()
        await socket.send(loop[(position + int(phase * len(loop))) % len(loop)])
        # Like a camera, it drops the frames that it was too late for.
        due += (1 + max(0, (time.monotonic() - due) * fps) // 1) / fps


async def _listen(socket, sent, tally):
    answered = 1
    while True:
        reply = orjson.loads(await socket.recv(decode=False))
        now = time.monotonic()
        tally.times.append(now)
        tally.delays.append(now - sent[reply["frame"]])
        tally.named.append(any(face["name"] == NAME for face in reply.get("faces", ())))
        tally.errors += "error" in reply
        while answered < reply["frame"]:
            del sent[answered := answered + 1]


def get_cpu_seconds(server):
    """Of all the server's processes."""
    return sum(sum(process.cpu_times()[:2]) for process in server.get_process_tree())


def get_memory_megabytes(server):
    return get_resident_bytes(server) / 2**20
