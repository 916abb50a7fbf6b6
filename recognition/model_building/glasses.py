"""Drawn spectacles. In news photos most people either always wear glasses or never do, and the
eigenspace would learn from those alone that glasses are who you are."""

import cv2
import numpy as np
from numpy.random import Generator

from recognition.vision.alignment import Points, SimilarityTransform
from recognition.vision.numeric.arrays import Floats

_AROUND = np.exp(2j * np.pi * np.arange(40) / 40)
_FINE = 4  # bits of sub-pixel precision in OpenCV's drawing


def add_glasses(picture: Floats, points: Points, random: Generator) -> Floats:
    """All lengths are in face units."""
    transform = SimilarityTransform.fit(points)
    eyes = transform.to_face(points[:2])
    middle = eyes.mean() + complex(0.3 * transform.to_face(points[2:3])[0].real, random.uniform(0, 0.14))
    half_width, half_height, squareness = random.uniform(0.34, 0.47), random.uniform(0.2, 0.42), random.uniform(2, 4)
    radii = (np.abs(_AROUND.real) ** squareness + np.abs(_AROUND.imag) ** squareness) ** (-1 / squareness)
    rim = radii * (half_width * _AROUND.real + 1j * half_height * _AROUND.imag)
    lenses = [middle + side * (half_width + 0.09) + rim for side in (-1, 1)]
    hinge = 2 * half_width + 0.09 - 0.5j * half_height
    bars = [np.array([-0.1, 0.1]) - 0.5j * half_height, np.array([hinge, 1.12 - 0.2j])]
    bars = [middle + bar for bar in (*bars, -bars[1].conjugate())]
    glints = [lens.mean() + complex(*random.normal(0, 0.13, 2)) + rim * random.uniform(0.1, 0.35) for lens in lenses]

    def mask(shapes: list[Points], thickness: int = 0) -> Floats:
        canvas = np.zeros(picture.shape, np.uint8)
        paths = [(transform.to_image(shape).view(float).reshape(-1, 2) * 2**_FINE).astype(np.int32) for shape in shapes]
        if thickness:
            cv2.polylines(canvas, paths, True, 255, thickness, cv2.LINE_AA, _FINE)
        else:
            cv2.fillPoly(canvas, paths, 255, cv2.LINE_AA, _FINE)
        return np.asarray(cv2.GaussianBlur(canvas, (0, 0), 0.7), np.float32) / 255

    picture = picture * (1 + random.uniform(-0.25, 0.1) * mask(lenses))
    if random.random() < 0.4:
        picture += (255 - picture) * random.uniform(0.3, 1) * mask(glints)
    shade = random.uniform(0, 60) if random.random() < 0.75 else random.uniform(150, 255)
    frame = mask(lenses + bars, max(round(abs(transform.axis) * random.uniform(0.01, 0.06)), 1))
    return picture + (shade - picture) * frame * random.uniform(0.5, 1)
