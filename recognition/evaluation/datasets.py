"""A folder of people, put through the same steps as a site's enrolments and probes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognition.evaluation.simulation import Probe, Subject
from recognition.media.errors import InvalidMediaError, describe_error
from recognition.media.files import VIDEO_SUFFIXES, is_media, list_entries, list_files
from recognition.media.images import read_image
from recognition.parallel import map_in_threads
from recognition.vision.crops import Crop
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.numeric.arrays import Floats
from recognition.vision.pipeline import crop_main_face, describe_crop, identify_photo
from recognition.vision.results import FaceResult

ENROLLED_PHOTO_COUNT = 5


@dataclass(frozen=True, eq=False)
class DatasetPhoto:
    path: Path
    enrolment_embedding: Floats | None  # None if enrolment would refuse it
    face_results: list[FaceResult]

    @property
    def probe(self) -> Probe:
        return get_probe_embeddings(self.face_results)


@dataclass(frozen=True, eq=False)
class EvaluationDataset:
    detector: FaceDetector
    descriptor: Descriptor
    photos_by_person: list[list[DatasetPhoto]]
    unreadable: list[tuple[Path, str]]

    def build_subject(self, enrolled: Iterable[DatasetPhoto], probes: list[Probe], as_stranger: list[Probe]) -> Subject:
        embeddings = [photo.enrolment_embedding for photo in enrolled if photo.enrolment_embedding is not None]
        return Subject(
            np.array(embeddings, np.float16).reshape(-1, self.descriptor.embedding_size), probes, as_stranger
        )

    def build_subjects(self) -> list[Subject]:
        probes = [[photo.probe for photo in photos] for photos in self.photos_by_person]
        return [
            self.build_subject(photos[:ENROLLED_PHOTO_COUNT], each[ENROLLED_PHOTO_COUNT:], each)
            for photos, each in zip(self.photos_by_person, probes, strict=True)
        ]


def list_photos_by_person(directory: Path) -> list[list[Path]]:
    """Each person's photos, in natural order."""
    people = [
        [path for path in list_files(entry) if is_media(path) and path.suffix.lower() not in VIDEO_SUFFIXES]
        for entry in list_entries(directory)
        if entry.is_dir()
    ]
    return [paths for paths in people if paths]


def load_dataset(
    people: list[list[Path]], detector: FaceDetector, descriptor: Descriptor, on_progress: Callable[[], object]
) -> EvaluationDataset:
    def examine(path: Path) -> DatasetPhoto | str:
        try:
            frame = read_frame(path)
        except (InvalidMediaError, OSError) as error:
            return describe_error(error)
        return DatasetPhoto(
            path,
            compute_enrolment_embedding(frame, detector, descriptor),
            compute_face_results(frame, detector, descriptor),
        )

    results = map_in_threads(examine, (path for paths in people for path in paths))
    dataset, unreadable = [], []
    for paths in people:
        photos = []
        for path, result in zip(paths, results, strict=False):
            on_progress()
            if isinstance(result, str):
                unreadable.append((path, result))
            else:
                photos.append(result)
        dataset.append(photos)
    return EvaluationDataset(detector, descriptor, [photos for photos in dataset if photos], unreadable)


def read_frame(path: Path) -> Frame:
    with path.open("rb") as file:
        return read_image(file).frame


def compute_enrolment_embedding(frame: Frame, detector: FaceDetector, descriptor: Descriptor) -> Floats | None:
    crop = crop_main_face(frame, detector)
    return describe_crop(crop, detector, descriptor) if isinstance(crop, Crop) else None


def compute_face_results(frame: Frame, detector: FaceDetector, descriptor: Descriptor) -> list[FaceResult]:
    nobody = Matcher.build(descriptor, descriptor.space, {}, stranger_rate=0.5)
    return identify_photo(frame, detector, nobody)


def get_probe_embeddings(face_results: list[FaceResult]) -> Probe:
    return [face_result.embedding for face_result in face_results if face_result.embedding is not None]
