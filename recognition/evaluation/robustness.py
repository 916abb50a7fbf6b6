"""The experiments of both papers, as curves: textbook eigenfaces beside our own pipeline."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from recognition.evaluation.baseline import compute_baseline_rank1, flatten_frame
from recognition.evaluation.datasets import (
    ENROLLED_PHOTO_COUNT,
    DatasetPhoto,
    EvaluationDataset,
    compute_face_results,
    get_probe_embeddings,
    read_frame,
)
from recognition.evaluation.degradations import DEGRADATIONS, Degradation
from recognition.evaluation.metrics import Rates
from recognition.evaluation.protocols import run_closed_set_protocol, run_open_set_protocol
from recognition.evaluation.simulation import Probe, Subject
from recognition.parallel import map_in_threads
from recognition.vision.frames import Frame
from recognition.vision.numeric.arrays import Floats, l2_normalise

MAX_PERSON_COUNT, MAX_PROBES_PER_PERSON = 100, 6  # each probe is located some forty times
EIGENFACE_COUNTS = (6, 12, 36, 100, 200, 600)
OUTLIER_SHARES = (0, 0.1, 0.25, 0.5, 1)
TURNS = (0, 0.2, 0.4, 0.6, 2)
PhotosByPerson = list[list[DatasetPhoto]]  # photos by person


@dataclass(frozen=True)
class CurvePoint:
    level: float | str
    baseline_rank1: float
    rank1: float | None
    tpir: float | None
    misidentification_rate: float | None


@dataclass(frozen=True)
class Curve:
    title: str
    unit: str
    points: list[CurvePoint]


@dataclass(frozen=True)
class RobustnessEvaluator:
    dataset: EvaluationDataset
    on_progress: Callable[[], object]

    @cached_property
    def people(self) -> PhotosByPerson:
        return [photos for photos in self.dataset.photos_by_person if len(photos) > ENROLLED_PHOTO_COUNT][
            :MAX_PERSON_COUNT
        ]

    @cached_property
    def enrolled(self) -> PhotosByPerson:
        return [photos[:ENROLLED_PHOTO_COUNT] for photos in self.people]

    @cached_property
    def probes(self) -> PhotosByPerson:
        rests = (photos[ENROLLED_PHOTO_COUNT:] for photos in self.people)
        return [rest[:: (len(rest) - 1) // MAX_PROBES_PER_PERSON + 1] for rest in rests]

    @cached_property
    def flat(self) -> dict[DatasetPhoto, Floats]:
        return {photo: flatten_frame(read_frame(photo.path)) for photos in self.people for photo in photos}

    def measure_curves(self) -> list[Curve]:
        curves = [
            Curve(each.title, each.unit, [self.measure_degradation(each, at) for at in each.strengths])
            for each in DEGRADATIONS
        ]
        curves += [
            Curve("Outliers in training", "Share of people with a wrong photo", list(self.with_outliers())),
            Curve("Head turn, enrolled frontally", "Turn (1 is about 45 degrees)", list(self.by_turn())),
            Curve("Glasses, expression and light", "Label in the file's name", list(self.by_label())),
            Curve("Number of eigenfaces", "Eigenfaces", list(self.by_eigenface_count())),
        ]
        return [curve for curve in curves if curve.points]

    def measure_degradation(self, condition: Degradation, strength: float) -> CurvePoint:
        def spoil(numbered: tuple[int, DatasetPhoto]) -> tuple[Floats, Probe]:
            seed, photo = numbered
            frame = read_frame(photo.path)
            if photo.face_results:
                random = np.random.default_rng(seed)
                changed = condition.apply(frame.pixels.astype(np.float32), photo.face_results[0].face, strength, random)
                frame = Frame.from_pixels(changed.round().clip(0, 255).astype(np.uint8))
            return flatten_frame(frame), get_probe_embeddings(
                compute_face_results(frame, self.dataset.detector, self.dataset.descriptor)
            )

        results = map_in_threads(spoil, enumerate(photo for photos in self.probes for photo in photos))
        spoiled = [[next(results) for _ in photos] for photos in self.probes]
        textbook = compute_baseline_rank1(
            self._flatten(self.enrolled), [[flat for flat, _ in each] for each in spoiled]
        )
        pairs = zip(self.enrolled, spoiled, strict=True)
        subjects = [self.dataset.build_subject(photos, [probe for _, probe in each], []) for photos, each in pairs]
        return self._point(strength, textbook, subjects)

    def with_outliers(self) -> Iterator[CurvePoint]:
        """Some people's last enrolled photo is the next person's instead."""
        for share in OUTLIER_SHARES:
            enrolled = [
                [*photos[:-1], self.enrolled[person - 1][-1] if person < share * len(self.people) else photos[-1]]
                for person, photos in enumerate(self.enrolled)
            ]
            yield self._split(share, enrolled, self.probes)

    def by_turn(self) -> Iterator[CurvePoint]:
        def turn(photo: DatasetPhoto) -> float:
            return abs(photo.face_results[0].face.yaw_ratio) if photo.face_results else 1.0

        ordered = [sorted(photos, key=turn) for photos in self.people]
        for least, most in pairwise(TURNS):
            probes = [[photo for photo in photos[3:] if least <= turn(photo) < most] for photos in ordered]
            if sum(map(len, probes)) >= 10:
                yield self._split(round(least + 0.1, 1), [photos[:3] for photos in ordered], probes)

    def by_label(self) -> Iterator[CurvePoint]:
        """For files named like `subject01.glasses.gif`: each label in turn is kept out of enrolment."""

        def label(photo: DatasetPhoto) -> str:
            return re.split(r"[._-]", photo.path.stem)[-1].lower()

        counts = Counter(label(photo) for photos in self.people for photo in photos)
        for word in sorted(word for word in counts if word.isalpha() and counts[word] > max(len(self.people) / 2, 1)):
            enrolled = [
                [photo for photo in photos if label(photo) != word][:ENROLLED_PHOTO_COUNT] for photos in self.people
            ]
            yield self._split(
                word, enrolled, [[each for each in photos if label(each) == word] for photos in self.people]
            )

    def by_eigenface_count(self) -> Iterator[CurvePoint]:
        """Rank-1 only, since the threshold is calibrated for the full count."""
        for count in (count for count in EIGENFACE_COUNTS if count <= self.dataset.descriptor.embedding_size):
            kept = np.arange(self.dataset.descriptor.embedding_size) < count
            subjects = [
                Subject(
                    l2_normalise(each.enrolled * kept),
                    [[l2_normalise(face * kept) for face in probe] for probe in each.probes],
                    [],
                )
                for each in self._subjects(self.enrolled, self.probes)
            ]
            textbook = compute_baseline_rank1(self._flatten(self.enrolled), self._flatten(self.probes), count)
            yield replace(self._point(count, textbook, subjects), tpir=None, misidentification_rate=None)

    def _split(self, at: float | str, enrolled: PhotosByPerson, probes: PhotosByPerson) -> CurvePoint:
        textbook = compute_baseline_rank1(self._flatten(enrolled), self._flatten(probes))
        return self._point(at, textbook, self._subjects(enrolled, probes))

    def _subjects(self, enrolled: PhotosByPerson, probes: PhotosByPerson) -> list[Subject]:
        pairs = zip(enrolled, probes, strict=True)
        return [self.dataset.build_subject(known, [photo.probe for photo in asked], []) for known, asked in pairs]

    def _flatten(self, album: PhotosByPerson) -> list[list[Floats]]:
        return [[self.flat[photo] for photo in photos] for photos in album]

    def _point(self, at: float | str, textbook: float, subjects: list[Subject]) -> CurvePoint:
        self.on_progress()
        closed, opened = (
            Rates.from_outcomes(trial(self.dataset.descriptor, subjects))
            for trial in (run_closed_set_protocol, run_open_set_protocol)
        )
        return CurvePoint(at, textbook, closed.rank1, opened.tpir, opened.misidentification_rate)
