import numpy as np
import pytest

from recognition.vision.alignment import MEAN_SHAPE, SimilarityTransform, normalise_illumination
from recognition.vision.crops import cut_crop
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from recognition.vision.numeric.arrays import l2_normalise
from recognition.vision.pipeline import describe_crop
from tests.support.faces import load_astronaut, render_scene


def test_a_pose_is_recovered_from_its_landmarks():
    transform = SimilarityTransform(30 + 12j, 200 + 90j)
    assert SimilarityTransform.fit(transform.to_image(MEAN_SHAPE)) == pytest.approx(transform)


def test_lighting_is_normalised_to_zero_mean_and_unit_length(photos):
    dim = photos[0][0] // 2
    embedding = normalise_illumination(dim)
    assert (embedding.mean(), np.linalg.norm(embedding)) == pytest.approx((0, 1), abs=1e-5)
    assert np.allclose(embedding, normalise_illumination(dim * 2 + 1), atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        lambda photo: render_scene(photo, scale=3.5, roll_degrees=35),
        lambda photo: render_scene(photo, scale=1) // 4,
        lambda photo: render_scene(photo)[:, ::-1],
    ],
    ids=["large and tilted", "small and dark", "mirrored"],
)
def test_the_vector_hardly_depends_on_how_the_face_was_shown(detector, descriptor, photos, change):
    frames = Frame.from_pixels(render_scene(photos[0][0])), Frame.from_pixels(change(photos[0][0]))
    plain, changed = (descriptor.describe(frame, find_faces(frame, detector)[0]) for frame in frames)
    assert plain @ changed > 0.8


def test_a_stored_crop_gives_the_vector_of_its_photo(detector, descriptor):
    frame = Frame.from_pixels(load_astronaut())
    (face,) = find_faces(frame, detector)
    crop = cut_crop(frame, face)
    assert Frame.from_jpeg(crop.jpeg).pixels.shape == (256, 256, 3)
    assert (
        l2_normalise(describe_crop(crop, detector, descriptor).astype(np.float32)) @ descriptor.describe(frame, face)
        > 0.9
    )
