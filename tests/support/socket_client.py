"""A script's side of the camera sockets."""

import itertools
import json
import time

import cv2
import simplejpeg
from websockets.sync.client import connect

from tests.support.faces import encode_jpeg
from tests.support.video_trials import read_timed_jpegs


class CameraClient:
    """Sends one message at a time and waits for its reply."""

    def __init__(self, url, headers=None, **options):
        self.socket = connect(url, additional_headers=headers, proxy=None, max_size=None, close_timeout=1, **options)

    def __enter__(self):
        self.socket.__enter__()
        return self

    def __exit__(self, *error):
        self.socket.close()

    def receive_reply(self, timeout=120):
        return json.loads(self.socket.recv(timeout))

    def request_reply(self, message):
        self.socket.send(message)
        return self.receive_reply()

    def send_option(self, **option):
        self.socket.send(json.dumps(option))

    def play_frames(self, frames, fps=30):
        """Plays the frames no faster than a camera would, since the pipeline goes by the clock."""
        for frame in frames:
            due = time.monotonic() + 1 / fps
            yield self.request_reply(frame)
            time.sleep(max(due - time.monotonic(), 0))

    def play_until(self, frames, condition, max_frame_count=900):
        """Plays the frames over and over, and returns the first reply that meets the condition."""
        for reply in self.play_frames(itertools.islice(itertools.cycle(frames), max_frame_count)):
            if condition(reply):
                return reply
        raise AssertionError(f"still waiting after {max_frame_count} frames; the last reply was {reply}")

    def wait_for_names(self, frames, *expected):
        return self.play_until(frames, lambda reply: get_face_names(reply) == list(expected))

    def run_capture(self, frames):
        """Goes through /ws/enrol/, skipping the turns, and returns the last reply."""
        self.send_option(skip="left")
        self.send_option(skip="right")
        return self.play_until(frames, lambda reply: reply["step"] == "done")


def get_face_names(reply):
    """From left to right."""
    return [face["name"] for face in sorted(reply["faces"], key=lambda face: face["box"][0])]


def get_enrolment_url(server):
    return server.socket_url.replace("/live/", "/enrol/")


def read_video_jpegs(path, start=0, count=None, size=None):
    """A video file's frames as JPEGs."""
    frames = [frame for _, frame in read_timed_jpegs(path, count and start + count)[start:]]
    return [encode_jpeg(cv2.resize(simplejpeg.decode_jpeg(frame), size)) for frame in frames] if size else frames
