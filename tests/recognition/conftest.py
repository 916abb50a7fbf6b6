import numpy as np
import pytest

from recognition.evaluation.datasets import compute_enrolment_embedding
from recognition.reference import load_reference
from recognition.vision.frames import Frame
from tests.support.faces import load_orl_people


@pytest.fixture(scope="session")
def detector():
    return load_reference().locator


@pytest.fixture(scope="session")
def descriptor():
    return load_reference().gradients


@pytest.fixture(scope="session")
def photos():
    """Ten photos each of thirteen people."""
    return [each for each in load_orl_people().values() if len(each) == 10]


@pytest.fixture(scope="session")
def embeddings(photos, detector, descriptor):
    """Those photos as they would be enrolled, by person."""
    enrolled = [
        [compute_enrolment_embedding(Frame.from_pixels(photo), detector, descriptor) for photo in each]
        for each in photos
    ]
    return {person: np.array([v for v in each if v is not None]) for person, each in enumerate(enrolled)}
