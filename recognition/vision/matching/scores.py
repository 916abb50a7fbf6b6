"""The scores that people get against each other, as strangers would."""

import math

import numpy as np

from recognition.vision.numeric.arrays import Floats, l2_normalise

MAX_PROBE_COUNT = 3000
MAX_PERSON_COUNT = 1000


def compute_score_matrix(probes: Floats, templates: list[Floats]) -> Floats:
    """(probes, people) scores as the matcher gives them, for unit vectors in one space."""
    starts = np.cumsum([0] + [len(template) for template in templates[:-1]])
    nearest = np.maximum.reduceat(probes @ np.concatenate(templates).T, starts, axis=1)
    means = l2_normalise(np.array([template.mean(axis=0) for template in templates]))
    return np.asarray((probes @ means.T + nearest) / 2)


def compute_impostor_scores(people: list[Floats]) -> Floats:
    """Every photo's score against every person but its own, sampled if there are very many."""
    people = people[:: math.ceil(len(people) / MAX_PERSON_COUNT)]
    owners = np.repeat(np.arange(len(people)), [len(photos) for photos in people])
    every = math.ceil(len(owners) / MAX_PROBE_COUNT)
    table = compute_score_matrix(np.concatenate(people)[::every], people)
    return np.asarray(table[owners[::every, None] != np.arange(len(people))])
