import os

import pytest

from gallery.models import Origin, Photo
from gallery.people import create_person
from gallery.photos import add_photos


@pytest.fixture
def add_random_photos(db):
    """The gallery never decodes a picture, so random bytes will do."""

    def give(person, count=2, **fields):
        photos = [Photo(jpeg=os.urandom(9000), landmarks=[], eye_distance=60, **fields) for _ in range(count)]
        return add_photos(person, photos)

    return give


@pytest.fixture
def imported_person(db):
    return create_person("Mary", origin=Origin.IMPORT)
