"""The compiled loops against plain NumPy, and their loading."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from recognition.vision import quality
from recognition.vision.adaptation import adapt
from recognition.vision.alignment import MEAN_SHAPE
from recognition.vision.descriptors.gradients.histograms import compute_gradient_features
from recognition.vision.detection import hog
from recognition.vision.faces import Face
from recognition.vision.frames import Frame

WATCH_AFTER_WARM_UP = """
from numba.core.event import install_recorder
from recognition.reference import load_reference
from recognition.vision.camera import Camera
from recognition.vision.frames import Frame
from recognition.vision.pipeline import warm_up_kernels
from tests.support.faces import encode_jpeg, get_jitter, load_orl_people, render_scene
from tests.support.video_trials import build_matcher

reference, photos = load_reference(), next(iter(load_orl_people().values()))
warm_up_kernels(reference.locator, reference.gradients)
with install_recorder("numba:compiler_lock") as loads:
    camera, matcher = Camera(reference.locator), build_matcher({}, reference.gradients)
    for step in range(60):
        jpeg = encode_jpeg(render_scene(photos[step // 20], **get_jitter(step)))
        frame = Frame.from_jpeg(jpeg, camera.spare_halvings())
        (result,) = camera.see(frame, step / 30, matcher)
        if step == 10:
            people = dict.fromkeys(range(6), result.embedding[None].astype("float16"))
            matcher = build_matcher(people, reference.gradients)
print(len(loads.buffer))
"""


def test_no_kernel_is_left_to_load_while_a_camera_waits():
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", WATCH_AFTER_WARM_UP], cwd=root, text=True).strip() == "0"


@pytest.mark.parametrize("shape", [(6, 6), (50, 50), (37, 91)])
def test_cells_are_gradients_shared_between_orientations(shape):
    grey = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    roots, (rows, columns) = np.sqrt(grey + float(hog.BLACK_LEVEL)), (np.array(shape) - 2) // 4
    slopes = roots[1:-1, 2:] - roots[1:-1, :-2] + 1j * (roots[2:, 1:-1] - roots[:-2, 1:-1])
    turned = slopes[: 4 * rows, : 4 * columns, None] * np.exp(-0.25j * np.pi * np.arange(8))
    sums = (turned.real - abs(turned.imag)).clip(min=0).reshape(rows, 4, columns, 4, 8).sum(axis=(1, 3))
    energy = cv2.blur(sums.sum(axis=2), (3, 3), borderType=cv2.BORDER_REPLICATE)
    assert_allclose(hog.compute_hog_cells(grey) ** 2, sums / (energy[..., None] + hog.NOISE_ENERGY), atol=1e-5)


def test_a_mirror_swaps_the_halves_of_the_gradients(photos):
    patch = cv2.resize(photos[0][0], (80, 110))
    straight, mirrored = compute_gradient_features(patch), compute_gradient_features(patch[:, ::-1].copy())
    assert_allclose(mirrored.cells[::-1], straight.cells, atol=2e-3)


def test_sharpness_compares_three_gaussian_blurs(photos):
    frame, face = Frame.from_pixels(photos[0][0]), Face(MEAN_SHAPE * 35 + (46 + 52j))
    patch, inner = (
        quality.INNER_FACE_ALIGNMENT.align_face(frame, face.transform).astype(np.float32),
        slice(quality.BORDER, -quality.BORDER),
    )
    fine, middle, coarse = (cv2.GaussianBlur(patch, (0, 0), sigma)[inner, inner] for sigma in (0.6, 1.2, 3.0))
    expected = middle.std(), np.linalg.norm(fine - middle) / np.linalg.norm(middle - coarse)
    assert quality.measure_quality(frame, face) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("people", [0, 1, 12])
def test_a_probe_is_placed_and_then_whitened_again(descriptor, embeddings, people):
    space, embedding = adapt(descriptor, {person: embeddings[person] for person in range(people)}), embeddings[12][0]
    placed = space.transform_embeddings(embedding)
    assert_allclose(space.transform_probe(embedding), (placed, space.whiten(placed)), atol=1e-5)
