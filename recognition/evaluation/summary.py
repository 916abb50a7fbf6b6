"""Every figure of one evaluation."""

from dataclasses import dataclass
from typing import Any

from recognition.evaluation.datasets import EvaluationDataset
from recognition.evaluation.metrics import Proportion, Rates, compute_det_curve
from recognition.evaluation.protocols import (
    run_closed_set_protocol,
    run_open_set_protocol,
    run_single_identity_protocol,
)
from recognition.evaluation.robustness import Curve, CurvePoint


@dataclass(frozen=True)
class EvaluationSummary:
    descriptor: str
    person_count: int
    photo_count: int
    detection_rate: float | None  # the share of photos in which a face was found
    rank1: float | None  # with everybody enrolled
    open_set: Rates
    single_identity: Rates
    det: list[tuple[float, float]]
    robustness: list[Curve]

    @classmethod
    def from_dataset(cls, dataset: EvaluationDataset, robustness: list[Curve]) -> EvaluationSummary:
        descriptor, subjects = dataset.descriptor, dataset.build_subjects()
        found = [bool(photo.face_results) for photos in dataset.photos_by_person for photo in photos]
        open_set = run_open_set_protocol(descriptor, subjects)
        return cls(
            descriptor=descriptor.name,
            person_count=len(subjects),
            photo_count=len(found),
            detection_rate=Proportion(sum(found), len(found)).rate,
            rank1=Rates.from_outcomes(run_closed_set_protocol(descriptor, subjects)).rank1,
            open_set=Rates.from_outcomes(open_set),
            single_identity=Rates.from_outcomes(run_single_identity_protocol(descriptor, subjects)),
            det=compute_det_curve(open_set),
            robustness=robustness,
        )

    def as_json(self) -> dict[str, Any]:
        """With the keys that `facesite evaluate --json` documents."""
        return {
            "descriptor": self.descriptor,
            "people": self.person_count,
            "photos": self.photo_count,
            "found": self.detection_rate,
            "rank1": self.rank1,
            "halves": _encode_rates(self.open_set),
            "alone": _encode_rates(self.single_identity),
            "det": self.det,
            "robustness": [
                {"title": curve.title, "unit": curve.unit, "points": list(map(_encode_point, curve.points))}
                for curve in self.robustness
            ],
        }


def _encode_rates(rates: Rates) -> dict[str, Any]:
    return {
        "rank1": rates.rank1,
        "named": rates.tpir,
        "misnamed": rates.misidentification_rate,
        "strangers_named": rates.fpir,
        "probes": rates.mated_probe_count,
        "strangers": rates.impostor_probe_count,
    }


def _encode_point(point: CurvePoint) -> dict[str, Any]:
    return {
        "at": point.level,
        "textbook_rank1": point.baseline_rank1,
        "rank1": point.rank1,
        "named": point.tpir,
        "misnamed": point.misidentification_rate,
    }
