"""How well a descriptor, retrained, tells one gallery's people apart."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from recognition.evaluation.metrics import ProbeOutcome, Proportion, count_outcomes
from recognition.evaluation.simulation import build_retrained_matcher, decide_probe
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.matching import Matcher
from recognition.vision.matching.candidates import Candidate
from recognition.vision.numeric.arrays import Booleans, Floats

MAX_PERSON_COUNT = 500  # a larger gallery is sampled, which moves no rate by more than a point or two
MAX_PROBES_PER_PERSON = 3
BIN_EDGES = np.linspace(-0.2, 1, 31).round(2)
CONFUSED_PAIRS = 5
SPECTRUM_LENGTH = 100

# A report is stored as JSON, with these keys for its attributes. Changing a key needs a new version and a migration.
REPORT_FORMAT_VERSION = 2
REPORT_KEYS = {
    "person_count": "person_count",
    "probe_count": "probe_count",
    "tpir": "tpir",
    "misidentification_rate": "misidentification_rate",
    "fpir": "fpir",
    "bin_edges": "bin_edges",
    "genuine_histogram": "genuine_histogram",
    "impostor_histogram": "impostor_histogram",
    "score_threshold": "score_threshold",
    "confused_pairs": "confused_pairs",
    "spectrum": "spectrum",
    "counts": "counts",
}

# Each metric's proportion over "photos" (every probe) and over "people" (only the independent probes). These keys are
# stored too. "people" is empty in a report from release 0.1.0, which did not record which probes were independent.
type Counts = dict[str, dict[str, Proportion]]


@dataclass(frozen=True)
class HoldoutReport:
    """The rates are over every probe, from 0 to 1, or None without one. They serve only to compare two versions."""

    person_count: int
    probe_count: int
    tpir: float | None
    misidentification_rate: float | None
    fpir: float | None
    bin_edges: list[float]
    genuine_histogram: list[int]
    impostor_histogram: list[int]
    score_threshold: float
    confused_pairs: list[list[float]]  # person, person, score
    spectrum: list[float]  # each eigenvalue's share of the gallery's variance
    counts: Counts

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> HoldoutReport:
        """Raises ValueError for another format version."""
        if (version := stored.get("format_version")) != REPORT_FORMAT_VERSION:
            raise ValueError(f"The report has format version {version}, and {REPORT_FORMAT_VERSION} is expected.")
        return cls(**{attribute: stored[key] for attribute, key in REPORT_KEYS.items()})

    def as_json(self) -> dict[str, Any]:
        values = {key: getattr(self, attribute) for attribute, key in REPORT_KEYS.items()}
        return {"format_version": REPORT_FORMAT_VERSION, **values}

    def is_worse_than(self, other: HoldoutReport) -> bool:
        """Whether some kind of error is more common by over two standard errors."""
        if self.tpir is None or other.tpir is None:
            return False
        errors = [
            (1 - self.tpir, 1 - other.tpir),
            (self.misidentification_rate or 0, other.misidentification_rate or 0),
            (self.fpir or 0, other.fpir or 0),
        ]
        return any(
            ours - theirs
            > 2 * math.sqrt(ours * (1 - ours) / self.probe_count + theirs * (1 - theirs) / other.probe_count)
            for ours, theirs in errors
        )


class Trial(NamedTuple):
    """One held-out photo, searched with its person enrolled, and again as if they were not."""

    person_id: int
    outcomes: list[ProbeOutcome]
    genuine_score: float | None
    top_impostor: Candidate | None


def evaluate_holdout(
    descriptor: Descriptor,
    people: Mapping[int, Floats],
    capture_sessions: Mapping[int, Sequence[Hashable]],
    target_fpir: float,
    fitted_ids: set[int] | None = None,
) -> HoldoutReport:
    """Holds some photos out, retrains on the rest (of `fitted_ids`, if given), and identifies them."""
    sample_ids = sorted(people)[:: math.ceil(len(people) / MAX_PERSON_COUNT) or 1]
    is_held_out = {person_id: _select_holdout(capture_sessions[person_id]) for person_id in sample_ids}
    enrolled = {person_id: people[person_id][~is_held_out[person_id]] for person_id in sample_ids}
    matcher = build_retrained_matcher(descriptor, enrolled, target_fpir, fitted_ids)
    trials = [
        trial
        for person_id, mask in is_held_out.items()
        for trial in _run_trials(matcher, person_id, people[person_id][mask])
    ]
    # Photos of one capture session are correlated, and so are one person's probes. An independent trial is
    # therefore one probe for each person whose held-out session is not among the enrolled ones.
    independent_trials = {trial.person_id: trial for trial in trials if len(set(capture_sessions[trial.person_id])) > 1}
    photo_counts = _count_trials(trials)
    return HoldoutReport(
        person_count=len(people),
        probe_count=len(trials),
        tpir=photo_counts["tpir"].rate,
        misidentification_rate=photo_counts["misidentification_rate"].rate,
        fpir=photo_counts["fpir"].rate,
        bin_edges=BIN_EDGES.tolist(),
        genuine_histogram=_compute_histogram([trial.genuine_score for trial in trials]),
        impostor_histogram=_compute_histogram([trial.top_impostor.score for trial in trials if trial.top_impostor]),
        score_threshold=matcher.median_score_threshold,
        confused_pairs=_find_confused_pairs(trials),
        spectrum=_compute_spectrum([people[person_id] for person_id in sample_ids]),
        counts={"photos": photo_counts, "people": _count_trials(independent_trials.values())},
    )


def _run_trials(matcher: Matcher, person_id: int, embeddings: Floats) -> Iterator[Trial]:
    for embedding in embeddings[:: math.ceil(len(embeddings) / MAX_PROBES_PER_PERSON) or 1]:
        candidates = matcher.search_candidates(embedding)
        genuine_score = next((candidate.score for candidate in candidates if candidate.person_id == person_id), None)
        others = [candidate for candidate in candidates if candidate.person_id != person_id]
        outcomes = [decide_probe(matcher, person_id, [candidates])]
        if others:
            outcomes.append(decide_probe(matcher, None, [others]))
        yield Trial(person_id, outcomes, genuine_score, others[0] if others else None)


def _count_trials(trials: Iterable[Trial]) -> dict[str, Proportion]:
    counts = count_outcomes([outcome for trial in trials for outcome in trial.outcomes])
    return {metric: counts[metric] for metric in ("tpir", "misidentification_rate", "fpir")}


def _find_confused_pairs(trials: list[Trial]) -> list[list[float]]:
    scores: dict[tuple[int, ...], float] = {}
    for trial in trials:
        if impostor := trial.top_impostor:
            pair = tuple(sorted((trial.person_id, impostor.person_id)))
            scores[pair] = max(scores.get(pair, -1), round(impostor.score, 3))
    return [[*pair, scores[pair]] for pair in sorted(scores, key=lambda pair: -scores[pair])[:CONFUSED_PAIRS]]


def _select_holdout(capture_sessions: Sequence[Hashable]) -> Booleans:
    """Frames of one sitting flatter each other, so hold out the last sitting if there are several."""
    last = np.array([sitting == capture_sessions[-1] for sitting in capture_sessions], bool)
    return last if not last.all() else np.arange(len(last)) >= len(last) - (len(last) + 1) // 3


def _compute_histogram(scores: list[float | None]) -> list[int]:
    known = np.clip([score for score in scores if score is not None], BIN_EDGES[0], BIN_EDGES[-1])
    return [int(count) for count in np.histogram(known, BIN_EDGES)[0]]


def _compute_spectrum(groups: list[Floats]) -> list[float]:
    if sum(map(len, groups)) < 2:
        return []
    embeddings = np.concatenate(groups).astype(np.float32)
    variances = np.linalg.eigvalsh(np.cov(embeddings.T))[::-1][: len(embeddings) - 1].clip(0)
    return [float(share) for share in variances[:SPECTRUM_LENGTH] / (variances.sum() + 1e-12)]
