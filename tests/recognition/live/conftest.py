import pytest

from recognition.enrolment.store import add_crops
from recognition.reference import load_reference
from recognition.vision.crops import cut_crop
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from tests.support.faces import load_orl_people, render_jpeg_clip, render_scene


class SubjectFixture:
    """One of the ORL people: five photos to enrol with, and a clip of the others."""

    def __init__(self, photos):
        self.photos = photos
        self.enrolment_clip = render_jpeg_clip(photos[:5], 4)
        self.clip = render_jpeg_clip(photos[5:], 6)

    def get_crops(self, which=slice(5)):
        frames = [Frame.from_pixels(render_scene(photo)) for photo in self.photos[which]]
        return [cut_crop(frame, find_faces(frame, load_reference().locator)[0]) for frame in frames]

    def enrol(self, person):
        add_crops(person, self.get_crops())
        return person


@pytest.fixture(scope="package")
def ada():
    return SubjectFixture(next(iter(load_orl_people().values())))


@pytest.fixture(scope="package")
def ben():
    return SubjectFixture(list(load_orl_people().values())[1])
