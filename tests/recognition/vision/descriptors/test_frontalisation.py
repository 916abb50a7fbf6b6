import numpy as np
import pytest

from recognition.model_building import head_model
from recognition.vision.alignment import MEAN_SHAPE, SimilarityTransform, normalise_illumination
from recognition.vision.descriptors.gradients.frontalisation import FRONTAL_ALIGNMENT, SHIFT_GRID, warp_to_frontal
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from tests.support.faces import load_astronaut

NO_SHIFTS = np.zeros(2 * SHIFT_GRID[0] * SHIFT_GRID[1], np.float32)


def sources(points, shifts):
    """Where in the picture each pixel of the normalised face comes from."""
    rows, columns = np.indices((250, 250), np.uint8)
    across, down = (warp_to_frontal(Frame.from_pixels(ramp), Face(points), shifts) for ramp in (columns, rows))
    return across + 1j * down


@pytest.mark.parametrize("axis", [30, 40 + 15j])
def test_a_face_of_the_mean_shape_is_only_scaled_and_levelled(axis):
    transform, (rows, columns) = (
        SimilarityTransform(axis, 120 + 110j),
        np.indices((FRONTAL_ALIGNMENT.height, FRONTAL_ALIGNMENT.width)),
    )
    expected = transform.to_image(FRONTAL_ALIGNMENT.transform.to_face(columns + 1j * rows))
    assert np.abs(sources(transform.to_image(MEAN_SHAPE), NO_SHIFTS) - expected).max() < 1


@pytest.mark.parametrize("angle", [0.4, -0.4, 0.4j, -0.4j])
def test_bending_undoes_most_of_a_turn_or_tip_of_the_head(detector, angle):
    frame = Frame.from_pixels(load_astronaut())
    (face,) = find_faces(frame, detector)
    picture, points = head_model.rotate_head(frame.grey.astype(np.float32), face.points, angle)
    views = (frame, face), (Frame.from_pixels(picture.astype(np.uint8)), Face(points))
    rigid = [normalise_illumination(FRONTAL_ALIGNMENT.align_face(frame, face.transform)) for frame, face in views]
    bent = [normalise_illumination(warp_to_frontal(*view, NO_SHIFTS)) for view in views]
    assert 1 - bent[0] @ bent[1] < (1 - rigid[0] @ rigid[1]) / 2


def test_the_learned_shifts_line_up_photos_of_one_person(detector, descriptor, photos):
    def likeness(cut):
        pictures = [[normalise_illumination(cut(*view)) for view in album] for album in views]
        return np.mean([np.mean(np.inner(album, album)) for album in pictures])

    frames = [[Frame.from_pixels(photo) for photo in album] for album in photos]
    views = [[(frame, find_faces(frame, detector)[0]) for frame in album] for album in frames]
    assert likeness(descriptor.frontaliser.frontalise_face) > likeness(lambda *view: warp_to_frontal(*view, NO_SHIFTS))
