"""What a track's looks add up to, so that one odd frame neither gives a name nor takes it away."""

import math

from recognition.vision.matching import Matcher
from recognition.vision.matching.candidates import NO_MATCH, Candidate, Match
from recognition.vision.numeric.arrays import Floats

DECAY_SECONDS = 1.0  # seconds in which a look loses two thirds of its weight
# In standard deviations. A watched stranger has many chances where a photo has one, so a new name
# needs more than a photo does, and most while it rests on a single look.
VIDEO_MARGIN, INITIAL_MARGIN = 0.5, 0.6
MAX_INDEPENDENT_ATTEMPTS = 3  # looks within DECAY_SECONDS; any more show the same pose again, and earn no trust
MIN_STABLE_ATTEMPTS = 5
HYSTERESIS_MARGIN = 0.6  # a name that was earned survives a passing hand or a glance aside
# A look this far under the threshold is of somebody else, and takes the name away at once.
IDENTITY_RESET_MARGIN = 1.0
# A look less like the one before than this may be of a new face, so it must pass the threshold alone.
SAME_FACE_Z = 3.0


class ScoreFusion:
    def __init__(self) -> None:
        self.match: Match = NO_MATCH
        self.attempt_count = 0
        self.is_stable = False  # whether the next few looks are unlikely to change the answer
        self._means: dict[int, Candidate] = {}
        self._weight = 0.0
        self._time = 0.0
        self._vector: Floats | None = None

    def add_embedding(self, embedding: Floats, timestamp: float, matcher: Matcher) -> None:
        candidates = matcher.search_candidates(embedding)
        if self._contradicts(embedding, candidates, matcher):
            self.match, self.attempt_count, self._means, self._weight = NO_MATCH, 0, {}, 0.0
        self._weight = self._weight * math.exp(min(self._time - timestamp, 0) / DECAY_SECONDS) + 1
        self._time, self._vector = timestamp, embedding
        self.attempt_count += 1
        self._average(candidates)
        ranked = sorted(self._means.values(), key=lambda candidate: -candidate.z_score)
        keeping = bool(ranked) and ranked[0].person_id == self.match.person_id
        caution = (
            -HYSTERESIS_MARGIN
            if keeping
            else VIDEO_MARGIN + INITIAL_MARGIN / min(self._weight, MAX_INDEPENDENT_ATTEMPTS)
        )
        self.match = matcher.select_match(ranked, caution)
        nearly_named = self.match.person_id is None and bool(ranked) and ranked[0].z_score > matcher.z_threshold
        self.is_stable = self.attempt_count >= MIN_STABLE_ATTEMPTS and not nearly_named

    def _average(self, candidates: list[Candidate]) -> None:
        # A person who was not shortlisted scored no better than the last one who was.
        floor = min((each.z_score for each in self._means.values()), default=0.0)
        means = {}
        for each in candidates:
            earlier = self._means[each.person_id].z_score if each.person_id in self._means else floor
            means[each.person_id] = each._replace(z_score=earlier + (each.z_score - earlier) / self._weight)
        self._means = means

    def _contradicts(self, embedding: Floats, candidates: list[Candidate], matcher: Matcher) -> bool:
        """Whether another face has taken the track over, as when a photo is swapped in a frame."""
        if self.match.person_id is None or self._vector is None:
            return False
        own = next((each.z_score for each in candidates if each.person_id == self.match.person_id), -math.inf)
        same_face = matcher.descriptor.calibration.compute_z_score(float(embedding.dot(self._vector))) > SAME_FACE_Z
        other_is_named = matcher.select_match(candidates).person_id not in (None, self.match.person_id)
        return other_is_named or own < matcher.z_threshold - (IDENTITY_RESET_MARGIN if same_face else 0)
