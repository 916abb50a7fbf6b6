"""Trials on video, through the same steps as a live camera. Shared by the accuracy gate and its benchmark."""

from functools import cache
from itertools import islice

import numpy as np

from recognition.enrolment.clips import select_clip_crops
from recognition.media.videos import Video
from recognition.reference import load_reference
from recognition.vision.adaptation import adapt
from recognition.vision.camera import Camera
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.matching.policy import DEFAULT_TARGET_FPIR
from recognition.vision.pipeline import describe_crop
from tests.support.faces import encode_jpeg


@cache
def read_timed_jpegs(path, count=None):
    return [(seconds, encode_jpeg(frame.pixels)) for seconds, frame in islice(Video(path).read_frames(), count)]


@cache
def compute_clip_embeddings(path, descriptor):
    return np.array(
        [
            describe_crop(crop, load_reference().locator, descriptor)
            for crop in select_clip_crops(path, load_reference())
        ]
    )


def build_matcher(people, descriptor, retrained=True):
    space = adapt(descriptor, people) if retrained else descriptor.space
    return Matcher.build(descriptor, space, people, DEFAULT_TARGET_FPIR)


def identify_frames(frames, matcher):
    camera = Camera(load_reference().locator)
    seen = (camera.see(Frame.from_jpeg(frame, camera.spare_halvings()), seconds, matcher) for seconds, frame in frames)
    return [{face_result.person_id for face_result in face_results} - {None} for face_results in seen]


def list_clips_by_person(directory):
    return [sorted(person.iterdir()) for person in sorted(directory.iterdir())]


def run_one_second_trials(directory, descriptor, enrolled_clip=0, count=100):
    """The paper's live trial: how many end with the right name, and how many ever show a wrong one."""
    people = list_clips_by_person(directory)
    chosen = [clips[enrolled_clip % len(clips)] for clips in people]
    matcher = build_matcher(
        {person: compute_clip_embeddings(clip, descriptor) for person, clip in enumerate(chosen)}, descriptor
    )
    random, right, wrong = np.random.default_rng(0), 0, 0
    for trial in range(count):
        person = trial % len(people)
        frames = read_timed_jpegs(random.choice([clip for clip in people[person] if clip not in chosen]))
        start = random.uniform(0, frames[-1][0] - 1)
        names = identify_frames([each for each in frames if start <= each[0] < start + 1], matcher)
        right += names[-1] == {person}
        wrong += any(each - {person} for each in names)
    return right, wrong


def run_single_identity_trials(directory, descriptor, enrolled_clip=0, retrained=True):
    """Each person is enrolled alone. Whether each frame was named: of their own other clips, and of the others'."""
    people, own, others = list_clips_by_person(directory), [], []
    for person, clips in enumerate(people):
        chosen = clips[enrolled_clip % len(clips)]
        matcher = build_matcher({person: compute_clip_embeddings(chosen, descriptor)}, descriptor, retrained)
        for clip in (clip for each in people for clip in each if clip != chosen):
            (own if clip in clips else others).extend(map(bool, identify_frames(read_timed_jpegs(clip), matcher)))
    return own, others
