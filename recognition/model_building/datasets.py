"""Training photos, with landmarks that are model-labelled by YuNet."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted

from recognition.parallel import map_in_threads
from recognition.vision.alignment import AlignmentSpec, Points, SimilarityTransform
from recognition.vision.faces import Face
from recognition.vision.numeric.arrays import Pixels

MIRRORED_ORDER = [1, 0, 2, 4, 3]
VIEWS = [AlignmentSpec(128, 128, eyes, 64 - eyes / 2) for eyes in (28, 33, 38, 43)]
# Pixels. No step of ours looks closer than this.
LARGEST_EYES = 56
MARGIN = 2.4  # eye distances kept around the face


@dataclass(frozen=True, eq=False)
class TrainingSample:
    grey: Pixels
    points: Points
    source: int  # which folder of people it came from
    person: int  # unique across sources

    def mirror_horizontally(self) -> TrainingSample:
        return replace(self, grey=self.grey[:, ::-1], points=mirror(self.points, self.grey.shape[1]))


def read_images(directory: Path) -> Iterator[Pixels]:
    """The BGR pictures in a folder, in natural order."""
    for path in natsorted(directory.iterdir()):
        if (picture := cv2.imread(str(path))) is not None:
            yield np.asarray(picture, np.uint8)


def label_people(folders: list[Path], yunet: Path) -> Iterator[TrainingSample]:
    """The middle face of each photo in folders that hold one subfolder per person."""
    people = [
        (source, path)
        for source, directory in enumerate(folders)
        for path in natsorted(directory.iterdir())
        if path.is_dir()
    ]
    own = threading.local()  # a detector serves one thread at a time

    def label(person: int) -> list[TrainingSample]:
        if not hasattr(own, "detector"):
            own.detector = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.7)
        source, path = people[person]
        return [TrainingSample(grey, points, source, person) for grey, points in _label_folder(own.detector, path)]

    return chain.from_iterable(map_in_threads(label, range(len(people))))


def _label_folder(detector: cv2.FaceDetectorYN, directory: Path) -> Iterator[tuple[Pixels, Points]]:
    for picture in read_images(directory):
        if (rough := _middle_face(detector, picture)) is None:
            continue
        cut, rough = _cut_around(picture, rough)
        if (points := _average_of_views(detector, cut, rough)) is not None:
            yield np.asarray(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), np.uint8), points


def mirror(points: Points, width: int) -> Points:
    return np.asarray((width - 1 - points.conjugate())[MIRRORED_ORDER])


def _middle_face(detector: cv2.FaceDetectorYN, picture: Pixels) -> Points | None:
    height, width = picture.shape[:2]
    if tuple(detector.getInputSize()) != (width, height):  # setting it rebuilds the network
        detector.setInputSize((width, height))
    _, rows = detector.detect(picture)
    if rows is None:
        return None
    faces = [Face.from_landmarks(row[4:14].reshape(5, 2)) for row in np.asarray(rows)]
    return min(faces, key=lambda face: abs(face.centre - complex(width, height) / 2)).points


def _cut_around(picture: Pixels, points: Points) -> tuple[Pixels, Points]:
    face = Face(points)
    x, y, reach = face.centre.real, face.centre.imag, MARGIN * face.eye_distance
    left, top = max(int(x - reach), 0), max(int(y - reach), 0)
    cut = picture[top : int(y + reach), left : int(x + reach)]
    shrink = min(LARGEST_EYES / face.eye_distance, 1)
    cut = np.asarray(cv2.resize(cut, None, None, shrink, shrink, cv2.INTER_AREA), np.uint8)
    return cut, (points - complex(left, top)) * shrink


def _average_of_views(detector: cv2.FaceDetectorYN, picture: Pixels, points: Points) -> Points | None:
    """One reading is off by about 6% of the eye distance, so average several."""
    readings = []
    for window in VIEWS:
        transform = SimilarityTransform.fit(points)
        view = window.warp(picture, transform, downscale_level=0)
        straight = _middle_face(detector, view)
        flipped = _middle_face(detector, np.ascontiguousarray(view[:, ::-1]))
        if straight is not None and flipped is not None:
            mean = (straight + mirror(flipped, window.width)) / 2
            readings.append(transform.to_image(window.transform.to_face(mean)))
            points = np.mean(readings, axis=0)
    return points if len(readings) > 1 else None
