"""The evaluation protocols: everybody enrolled, half of the people, or one at a time."""

from collections.abc import Sequence

from recognition.evaluation.metrics import ProbeOutcome
from recognition.evaluation.simulation import Subject, simulate_gallery
from recognition.vision.descriptors.descriptor import Descriptor

MAX_SINGLE_IDENTITY_SEARCH_COUNT = 200_000  # of impostor probes against one person; more are sampled


def run_closed_set_protocol(descriptor: Descriptor, subjects: Sequence[Subject]) -> list[ProbeOutcome]:
    return simulate_gallery(descriptor, subjects, range(len(subjects)))


def run_open_set_protocol(descriptor: Descriptor, subjects: Sequence[Subject]) -> list[ProbeOutcome]:
    """Every other person enrols and the rest are impostors. Then they swap."""
    splits = [member_ids for start in (0, 1) if (member_ids := range(start, len(subjects), 2))]
    return [outcome for member_ids in splits for outcome in simulate_gallery(descriptor, subjects, member_ids)]


def run_single_identity_protocol(descriptor: Descriptor, subjects: Sequence[Subject]) -> list[ProbeOutcome]:
    """Each person who has probes is the whole gallery in turn."""
    person_ids = [person_id for person_id, subject in enumerate(subjects) if subject.probes]
    search_count = len(person_ids) * sum(len(subject.impostor_probes) for subject in subjects)
    step = search_count // MAX_SINGLE_IDENTITY_SEARCH_COUNT + 1
    outcomes = []
    for person_id in person_ids:
        sample = slice(person_id % step, None, step)
        outcomes += simulate_gallery(descriptor, subjects, [person_id], impostor_sample=sample)
    return outcomes
