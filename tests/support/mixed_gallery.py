"""Trials of a gallery from several cameras. Shared by the accuracy gate and its benchmark."""

from recognition.evaluation.metrics import Rates
from recognition.evaluation.simulation import simulate_gallery

ONE_CAMERA_SETS = ("orl", "yale", "faces96", "fei")
PROBE_EVERY = 5  # the other photos all enrol, since many photos damp more of the space than a few


def build_subjects(dataset):
    def subject(photos):
        probes = photos[PROBE_EVERY - 1 :: PROBE_EVERY]
        enrolled = [photo for photo in photos if photo not in probes]
        return dataset.build_subject(enrolled, [photo.probe for photo in probes], [photo.probe for photo in photos])

    return [subject(photos) for photos in dataset.photos_by_person]


def run_mixed_camera_protocol(datasets, name, newcomers=False):
    """Half of one set joins all the people of the others, and its other half are strangers. Then they swap.

    `newcomers` join after the last retraining.
    """
    own = build_subjects(datasets[name])
    subjects = own + [each for other in datasets if other != name for each in build_subjects(datasets[other])]
    other_ids, outcomes = list(range(len(own), len(subjects))), []
    for start in (0, 1):
        joining_ids = list(range(start, len(own), 2))
        member_ids, newcomer_ids = (other_ids, joining_ids) if newcomers else (other_ids + joining_ids, [])
        descriptor = datasets[name].descriptor
        outcomes += simulate_gallery(
            descriptor, subjects, member_ids, newcomer_ids=newcomer_ids, probe_ids=range(len(own))
        )
    return Rates.from_outcomes(outcomes)
