"""Simulates a site: enrolment, retraining, then searches by members and impostors."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from recognition.evaluation.metrics import ProbeOutcome
from recognition.vision.adaptation import adapt
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.matching import Matcher
from recognition.vision.matching.candidates import Candidate
from recognition.vision.matching.policy import DEFAULT_TARGET_FPIR
from recognition.vision.numeric.arrays import Floats
from recognition.vision.outliers import find_outliers

# The faces of one photo that could be judged. None of them, if the face was missed.
Probe = list[Floats]


@dataclass(frozen=True, eq=False)
class Subject:
    enrolled: Floats  # (photos, size)
    probes: list[Probe]  # photos that were not enrolled
    impostor_probes: list[Probe]  # all their photos


def build_retrained_matcher(
    descriptor: Descriptor,
    enrolled: Mapping[int, Floats],
    target_fpir: float = DEFAULT_TARGET_FPIR,
    fitted_ids: Container[int] | None = None,
) -> Matcher:
    """The matcher of a site that has retrained. With `fitted_ids`, everyone else enrolled after that."""
    fitted = {person_id: rows for person_id, rows in enrolled.items() if fitted_ids is None or person_id in fitted_ids}
    return Matcher.build(descriptor, adapt(descriptor, fitted), enrolled, target_fpir)


def decide_probe(matcher: Matcher, person_id: int | None, rankings: Iterable[list[Candidate]]) -> ProbeOutcome:
    """`rankings` has the candidates of each face in a photo of `person_id`, which is None for an impostor."""
    rankings = [ranking for ranking in rankings if ranking]
    if not rankings:
        return ProbeOutcome(person_id, None, -np.inf, set())
    best = max((ranking[0] for ranking in rankings), key=lambda candidate: candidate.z_score)
    matches = map(matcher.select_match, rankings)
    matched_ids = {match.person_id for match in matches if match.person_id is not None}
    return ProbeOutcome(person_id, best.person_id, best.z_score - matcher.z_threshold, matched_ids)


def simulate_gallery(
    descriptor: Descriptor,
    subjects: Sequence[Subject],
    member_ids: Collection[int],
    *,
    newcomer_ids: Collection[int] = (),
    probe_ids: Iterable[int] | None = None,
    impostor_sample: slice = np.s_[:],
) -> list[ProbeOutcome]:
    """Enrols `member_ids`, retrains with default settings, enrols `newcomer_ids`, and searches with `probe_ids`.

    All are indices into `subjects`. By default every subject is searched with, and those not enrolled are impostors.
    """
    enrolled = {person_id: subjects[person_id].enrolled for person_id in member_ids}
    enrolled = {person_id: rows[~find_outliers(descriptor, rows)] for person_id, rows in enrolled.items()}
    enrolled |= {person_id: subjects[person_id].enrolled for person_id in newcomer_ids}
    matcher = build_retrained_matcher(descriptor, enrolled, fitted_ids=set(member_ids))
    mated: list[tuple[int | None, Probe]] = []
    impostors: list[tuple[int | None, Probe]] = []
    for person_id in range(len(subjects)) if probe_ids is None else probe_ids:
        if person_id in enrolled:
            mated += [(person_id, probe) for probe in subjects[person_id].probes]
        else:
            impostors += [(None, probe) for probe in subjects[person_id].impostor_probes]
    probes = mated + impostors[impostor_sample]
    return [decide_probe(matcher, person_id, map(matcher.search_candidates, probe)) for person_id, probe in probes]
