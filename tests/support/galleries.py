"""Galleries of real faces for tests. A face is a number: one of the ORL people, the first 13 with ten photos each."""

import io
from functools import cache
from unittest import mock

import cv2
from django.core.management import call_command

from gallery.audience import Audience
from gallery.models import Origin, Visibility
from gallery.people import create_person
from recognition.enrolment.selection import crop_single_face
from recognition.enrolment.store import add_crops
from recognition.identification.photos import identify_image
from recognition.media.images import read_image
from recognition.reference import load_reference
from recognition.runtime import get_runtime
from recognition.training import jobs, runner
from recognition.training.models import Job
from recognition.vision.frames import Frame
from tests.support.faces import encode_jpeg, get_jitter, load_orl_people, render_scene

PROBE_INDEX = 5  # the first photo that is not enrolled


def get_portrait(face, number=PROBE_INDEX):
    return list(load_orl_people().values())[face][number]


@cache
def render_photo(face, number=PROBE_INDEX):
    """A 640x480 JPEG."""
    return encode_jpeg(render_scene(get_portrait(face, number)))


def render_group_photo(*faces):
    return encode_jpeg(render_scene(*map(get_portrait, faces)))


@cache
def get_crop(face, number):
    return crop_single_face(Frame.from_jpeg(render_photo(face, number)), load_reference().locator)


def get_crops(face, numbers=range(PROBE_INDEX)):
    return [get_crop(face, number) for number in numbers]


def enrol_person(name, face, visibility=Visibility.PUBLIC, origin=Origin.ADMIN, **fields):
    person = create_person(name, origin=origin, visibility=visibility, **fields)
    add_crops(person, get_crops(face))
    return person


def get_snapshot():
    return get_runtime().gallery_cache.refresh_snapshot()


def identify_face(face, audience=Audience.ADMINS, viewer=None):
    matcher = get_snapshot().get_matcher(audience, viewer and viewer.pk)
    return identify_image(read_image(io.BytesIO(render_photo(face))), matcher)[0]


def identify_name(face, audience=Audience.ADMINS, viewer=None):
    return get_snapshot().names.get(identify_face(face, audience, viewer).person_id)


def run_job(kind=Job.Kind.RETRAIN, **fields):
    job = jobs.add_job(kind, **fields)
    runner.execute_job(job.pk, get_runtime().model_store)
    job.refresh_from_db()
    return job


def write_people(root, people, numbers=range(PROBE_INDEX)):
    """A folder for `import_people`, from a mapping of names to faces."""
    for name, face in people.items():
        (root / name).mkdir(parents=True, exist_ok=True)
        for number in numbers:
            (root / name / f"{number}.jpg").write_bytes(render_photo(face, number))
    return root


def write_video(path, portraits, frames_per_photo=10, rate=10):
    """Shows each portrait in turn, swaying. None is an empty room."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (640, 480))
    for index, shown in enumerate(each for each in portraits for _ in range(frames_per_photo)):
        grey = render_scene() if shown is None else render_scene(shown, **get_jitter(index))
        writer.write(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    writer.release()
    return path


def run_command(*arguments):
    """What one of our commands prints, run in this process."""
    output = io.StringIO()
    with mock.patch("os.nice", create=True):  # a process cannot take its priority back
        call_command(*map(str, arguments), stdout=output)
    return output.getvalue()
