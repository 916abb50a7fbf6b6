"""Build the reference model from folders of faces and clutter."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from recognition.model_building.datasets import label_people, read_images
from recognition.model_building.fit_descriptors import EIGENSPACE_SIZES, fit_pretrained_model
from recognition.model_building.fit_detector import fit_detector
from recognition.model_building.fit_landmarks import relabel_samples
from recognition.vision.model import PretrainedModel

STEP_COUNT = 6
FEWEST_CAMERA_PEOPLE = 10
FEWEST_REPEATED = 100  # people with several photos, from whom pose is learned
# An eigenspace needs more photos than it has eigenfaces, with room to spare.
FEWEST_PHOTOS = 3 * EIGENSPACE_SIZES["gradients"][0] // 2


def build_pretrained_model(
    faces: list[Path], one_camera: list[Path], clutter: Path, yunet: Path, seed: int, on_progress: Callable[[], object]
) -> PretrainedModel:
    """`faces` and `one_camera` hold a folder per person. Calls `advance` after each of the STEP_COUNT."""
    scenes = [np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8) for picture in read_images(clutter)]
    if not scenes:
        raise ValueError(f"{clutter} holds no pictures.")
    examples = list(label_people(faces + one_camera, yunet))
    cameras = dict(enumerate(one_camera, start=len(faces)))
    if sum(each.source not in cameras for each in examples) < FEWEST_PHOTOS:
        raise ValueError(f"The --faces folders must hold at least {FEWEST_PHOTOS:,} photos of faces.")
    counts = Counter(each.person for each in examples if each.source not in cameras)
    if sum(count > 1 for count in counts.values()) < FEWEST_REPEATED:
        raise ValueError(f"The --faces folders must hold at least {FEWEST_REPEATED} people with several photos each.")
    for source, folder in cameras.items():
        if len({each.person for each in examples if each.source == source}) < FEWEST_CAMERA_PEOPLE:
            raise ValueError(f"{folder} must hold at least {FEWEST_CAMERA_PEOPLE} people.")
    on_progress()
    random = np.random.default_rng(seed)
    examples = relabel_samples(examples, random)
    on_progress()
    reference = fit_pretrained_model(
        examples, set(cameras), fit_detector(examples, scenes, random, on_progress), random
    )
    on_progress()
    return reference
