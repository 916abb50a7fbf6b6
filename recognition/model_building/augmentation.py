"""The ways in which real cameras and rooms spoil a face, applied at random to training photos."""

import cmath
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from recognition.model_building import head_model
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.glasses import add_glasses
from recognition.parallel import map_in_threads
from recognition.vision.alignment import HALF_PIXEL, Points, SimilarityTransform
from recognition.vision.faces import Face
from recognition.vision.numeric.arrays import Floats, Pixels


def augment_samples(
    examples: list[TrainingSample], random: Generator, occlusion_probability: float
) -> Iterator[TrainingSample]:
    """In parallel. Each has a generator of its own, so that the threads' timing changes nothing."""
    seed = int(random.integers(2**63))

    def spoil_one(index: int) -> TrainingSample:
        return augment_sample(examples[index], np.random.default_rng((seed, index)), occlusion_probability)

    return map_in_threads(spoil_one, range(len(examples)))


def augment_sample(example: TrainingSample, random: Generator, occlusion_probability: float) -> TrainingSample:
    """The same face, perhaps mirrored, in other light and through a worse camera."""
    if random.random() < 0.5:
        example = example.mirror_horizontally()
    grey, points = example.grey, example.points
    picture: Floats = grey.astype(np.float32)
    if random.random() < 0.2:
        picture = add_glasses(picture, points, random)
    if random.random() < 0.1:
        picture = _hang_hair(picture, SimilarityTransform.fit(points), random)
    if random.random() < 0.6:
        lamp = np.array([random.normal(0, 1), random.normal(-0.2, 0.7), 0.7])
        picture = head_model.apply_lighting(
            picture, SimilarityTransform.fit(points), lamp, ambient=random.uniform(0.08, 0.7)
        )
    if random.random() < 0.5:
        picture, points = head_model.rotate_head(picture, points, complex(*random.uniform(-0.3, 0.3, 2)))
    picture = 255 * (picture / 255) ** np.float32(np.exp(random.normal(0, 0.25)))
    picture *= random.uniform(0.15, 0.5) if random.random() < 0.15 else random.uniform(0.7, 1.3)
    if random.random() < occlusion_probability:
        add_occlusion(picture, SimilarityTransform.fit(points), random)
    if random.random() < 0.2:
        picture, points = _crop_tightly(picture, points, random)
    picture, points = _soften(picture, points, random)
    picture += random.standard_normal(picture.shape, np.float32) * (random.uniform(0, 2.2) ** 2)
    spoiled = picture.clip(0, 255).astype(np.uint8)
    if random.random() < 0.5:
        spoiled = _compress(spoiled, quality=int(random.integers(35, 90)))
    return replace(example, grey=spoiled, points=points)


def simulate_low_quality_camera(example: TrainingSample) -> TrainingSample:
    """The same treatment for everybody: small, soft, washed out and lit from one side above."""
    transform = SimilarityTransform.fit(example.points)
    picture = head_model.apply_lighting(
        example.grey.astype(np.float32), transform, np.array([-0.6, -0.9, 0.7]), ambient=0.4
    )
    picture, points = _shrink(picture, example.points, eye_distance=28)
    picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.9) * 0.6 + 60)
    return replace(example, grey=_compress(picture.clip(0, 255).astype(np.uint8), quality=60), points=points)


def jitter_transform(
    transform: SimilarityTransform, random: Generator, turn: float, scale: float, shift: float
) -> SimilarityTransform:
    """A nearby pose. The arguments are standard deviations: radians, log scale, eye distances."""
    axis = transform.axis * cmath.exp(complex(random.normal(0, scale), random.normal(0, turn)))
    centre = transform.origin + transform.axis * (0.5j + complex(*random.normal(0, shift, 2)))
    return SimilarityTransform(axis, centre - axis * 0.5j)


def add_occlusion(picture: Floats, transform: SimilarityTransform, random: Generator) -> Pixels:
    """Hide up to a third of the face behind something plain or patterned. Returns 1 for each pixel hidden."""
    centre = transform.origin + transform.axis * complex(random.uniform(-0.8, 0.8), random.uniform(-0.6, 1.4))
    size = abs(transform.axis) * random.uniform(0.64, 1.45, 2)
    outline = (centre.real, centre.imag), size.tolist(), float(random.choice([0.0, random.uniform(0, 180)]))
    hidden = np.zeros(picture.shape, np.uint8)
    if random.random() < 0.7:
        cv2.fillConvexPoly(hidden, cv2.boxPoints(outline).round().astype(np.int32), 1)
    else:
        cv2.ellipse(hidden, outline, 1, cv2.FILLED)
    if random.random() < 0.65:
        filling: np.ndarray | float = 0 if random.random() < 0.5 else random.uniform(0, 255)
    else:  # another part of the picture, on its side: hair, cloth or skin
        filling = np.roll(cv2.resize(picture.T, picture.shape[::-1]), random.integers(0, 200, 2), (0, 1))
    np.copyto(picture, filling, where=hidden > 0)
    return hidden


def _hang_hair(picture: Floats, transform: SimilarityTransform, random: Generator) -> Floats:
    """A fringe, hat or hood that comes down toward the eyes, and may hide the cheeks' edges."""
    rows, columns = np.indices(picture.shape)
    places = transform.to_face(np.asarray(columns + 1j * rows))
    hairline = random.uniform(-0.7, -0.12) + random.normal(0, 0.12) * places.real
    inside = np.minimum(places.imag - hairline, random.uniform(0.8, 1.4) - np.abs(places.real))
    hidden = np.minimum(-inside, 1.5 - np.abs(places.real)) / random.uniform(0.03, 0.15)
    return np.asarray(picture * (1 - random.uniform(0.6, 1) * hidden.clip(0, 1)), np.float32)


def _crop_tightly(picture: Floats, points: Points, random: Generator) -> tuple[Floats, Points]:
    face = Face(points)
    left, right, top, bottom = face.eye_distance * (random.uniform(0, 0.5, 4) + np.array([0.8, 0.8, 1.1, 1.1]))
    x, y = max(int(face.centre.real - left), 0), max(int(face.centre.imag - top), 0)
    cut = picture[y : int(face.centre.imag + bottom), x : int(face.centre.real + right)]
    return cut, points - complex(x, y)


def _soften(picture: Floats, points: Points, random: Generator) -> tuple[Floats, Points]:
    """Put the face out of focus, or farther away."""
    eyes = Face(points).eye_distance
    if random.random() < 0.35:
        picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), eyes * random.uniform(0.01, 0.065)))
    return _shrink(picture, points, random.uniform(18, 56))


def _compress(grey: Pixels, quality: int) -> Pixels:
    _, encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)


def _shrink(picture: Floats, points: Points, eye_distance: float) -> tuple[Floats, Points]:
    shrink = min(eye_distance / Face(points).eye_distance, 1)
    picture = np.asarray(cv2.resize(picture, None, None, shrink, shrink, cv2.INTER_AREA))
    return picture, (points + HALF_PIXEL) * shrink - HALF_PIXEL
