"""CPU time per JPEG frame, decoding included: ours and the peers', in turns, on one thread each.

python -m tests.benchmarks.pipeline [--no-peers]
"""

import sys
import time
from collections import defaultdict
from itertools import islice

import cv2
import numpy as np

from recognition.evaluation.datasets import ENROLLED_PHOTO_COUNT, list_photos_by_person, load_dataset
from recognition.media.videos import Video
from recognition.reference import load_reference
from recognition.vision.frames import Frame
from recognition.vision.location import detect_upright_faces
from recognition.vision.threads import use_one_thread
from tests.benchmarks.research import PeerProcess, get_research_directory
from tests.support.faces import encode_jpeg
from tests.support.video_trials import build_matcher, compute_clip_embeddings, identify_frames

# The file, and the frames to use. They are played there and back, as a camera at 30 frames a second.
CLIPS = {
    "empty room": ("walk_in.mp4", 0, 10),
    "one face, close": ("webcam/talking_face.mp4", 1000, 1150),
    "one face, signing": ("standing/c/walk.mkv", 0, 89),
    "three faces": ("several/three_walk_up.gif", 10, 41),
}
FRAME_COUNT, FRAME_RATE, ROUNDS = 300, 30, 9
PEERS = [("dlib", "dlib", 3), ("Haar", "Eigenfaces", 10), ("YuNet", "Eigenfaces", 100)]  # and frames to time


def load_footage(path, start, stop, size):
    """The middle of each frame, cut to the shape of `size` and scaled to it."""
    frames = []
    for _, frame in islice(Video(path).read_frames(), start, stop):
        zoom = max(size[0] / frame.width, size[1] / frame.height)
        matrix = np.array(
            [[zoom, 0, (size[0] - zoom * frame.width) / 2], [0, zoom, (size[1] - zoom * frame.height) / 2]]
        )
        frames.append(encode_jpeg(cv2.warpAffine(frame.pixels, matrix, size, flags=cv2.INTER_CUBIC)))
    return ((frames + frames[::-1]) * FRAME_COUNT)[:FRAME_COUNT]


def measure_milliseconds(work, count):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start) / count


def compare_frames(label, frames, matcher, peers, gallery):
    timed = [(index / FRAME_RATE, frame) for index, frame in enumerate(frames)]
    times = defaultdict(list)
    for _ in range(ROUNDS):  # in turns, so that a busy spell of the machine slows both sides
        for finder, recogniser, count in PEERS if peers else ():
            peers.call("train", finder, recogniser, gallery)
            times[finder].append(1000 * peers.call("seconds_per_frame", frames[:: FRAME_COUNT // count]))
        times["ours"].append(measure_milliseconds(lambda: identify_frames(timed, matcher), FRAME_COUNT))
        times["decoding alone"].append(measure_milliseconds(lambda: all(map(Frame.from_jpeg, frames)), FRAME_COUNT))
    medians = {name: np.median(each) for name, each in times.items()}
    ratio = f", {medians['YuNet'] / medians['ours']:.1f}x" if peers else ""
    print(f"{label:28}", ", ".join(f"{name} {ms:.2f} ms" for name, ms in medians.items()) + ratio, flush=True)


def compare_sweeps(label, frames):
    yunet = cv2.FaceDetectorYN.create(
        str(get_research_directory() / "models/face_detection_yunet_2023mar.onnx"), "", (320, 240)
    )
    pictures, detector = [Frame.from_jpeg(frame) for frame in frames[::10]], load_reference().locator
    small = [cv2.resize(picture.pixels, (320, 240))[:, :, ::-1].copy() for picture in pictures]
    works = (
        lambda: [detect_upright_faces(Frame.from_pixels(picture.grey), detector) for picture in pictures],
        lambda: [yunet.detect(picture) for picture in small],
    )
    ours, theirs = np.median(
        [[measure_milliseconds(work, len(small)) for work in works] for _ in range(ROUNDS)], axis=0
    )
    print(f"{label:28} full sweep {ours:.2f} ms, YuNet at 320x240 {theirs:.2f} ms")


def run(peers):
    faces, descriptor = get_research_directory() / "faces", load_reference().gradients
    paths = [each[:ENROLLED_PHOTO_COUNT] for each in list_photos_by_person(faces / "eval/orl")]
    gallery = {person: [path.read_bytes() for path in each] for person, each in enumerate(paths)}
    people = [
        subject.enrolled
        for subject in load_dataset(paths, load_reference().locator, descriptor, lambda: None).build_subjects()
    ]
    people += [
        compute_clip_embeddings(faces / "video" / clip, descriptor)
        for clip in ("webcam/talking_face.mp4", "standing/c/book.mkv")
    ]
    matcher = build_matcher(dict(enumerate(people)), descriptor)
    for size in ((640, 480), (1280, 720)):
        for name, (path, start, stop) in CLIPS.items():
            label, frames = f"{size[0]}x{size[1]} {name}", load_footage(faces / "video" / path, start, stop, size)
            compare_frames(label, frames, matcher, peers, gallery)
            if size == (640, 480):
                compare_sweeps(label, frames)


if __name__ == "__main__":
    use_one_thread()
    if "--no-peers" in sys.argv:
        run(None)
    else:
        with PeerProcess() as process:
            run(process)
