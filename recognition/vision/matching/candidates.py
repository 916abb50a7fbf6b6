"""The results of a 1:N search, and of the decision that follows it."""

from typing import NamedTuple


class Match(NamedTuple):
    person_id: int | None
    confidence: float


NO_MATCH = Match(None, 0.0)


class Candidate(NamedTuple):
    person_id: int
    score: float  # the mean of two Mahalanobis cosines: to the person's mean and nearest photo
    z_score: float  # how far above a stranger's usual score that is
