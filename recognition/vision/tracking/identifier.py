"""The identity of one track: when to attempt recognition, and when its evidence is void."""

import math

from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.numeric.arrays import Floats
from recognition.vision.quality import QualityIssue, check_probe_quality
from recognition.vision.results import FaceResult
from recognition.vision.tracking.score_fusion import ScoreFusion
from recognition.vision.tracking.track import Track

STABLE_INTERVAL_FACTOR = 4  # a stable track is recognised this many times less often than a new one
IDENTITY_LIFETIME_SECONDS = 1.0  # how long a match outlives the last attempt that passed the quality gate
INTERVAL_TOLERANCE_SECONDS = 0.01  # so that rounding cannot postpone an attempt by a whole frame


class TrackIdentifier:
    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self._fusion = ScoreFusion()
        self._matcher_revision: int | None = None
        self._discontinuity_count: int | None = None  # the track's, at the last attempt
        self._quality_issue: QualityIssue | None = None
        self._embedding: Floats | None = None
        self._attempted_at = self._embedded_at = -math.inf
        self._interval_seconds = 0.0

    def identify_track(self, track: Track, frame: Frame, timestamp: float, matcher: Matcher) -> FaceResult:
        if matcher.revision != self._matcher_revision:
            self._matcher_revision, self._fusion, self._discontinuity_count = matcher.revision, ScoreFusion(), None
        if self.is_attempt_due(track, timestamp):
            self._attempt_recognition(track, frame, timestamp, matcher)
        match = self._fusion.match
        quality_issue = self._quality_issue if match.person_id is None else None
        return FaceResult(track.track_id, track.face, match.person_id, match.confidence, quality_issue, self._embedding)

    def is_attempt_due(self, track: Track, timestamp: float) -> bool:
        if track.discontinuity_count != self._discontinuity_count:
            return True
        return timestamp - self._attempted_at >= self._interval_seconds - INTERVAL_TOLERANCE_SECONDS

    def _attempt_recognition(self, track: Track, frame: Frame, timestamp: float, matcher: Matcher) -> None:
        is_discontinuous = track.discontinuity_count != self._discontinuity_count
        self._quality_issue, self._embedding = check_probe_quality(frame, track.face, self._detector), None
        if self._quality_issue is None:
            self._embedding, self._embedded_at = matcher.descriptor.describe(frame, track.face), timestamp
            self._fusion.add_embedding(self._embedding, timestamp, matcher)
        elif is_discontinuous or timestamp - self._embedded_at > IDENTITY_LIFETIME_SECONDS:
            self._fusion = ScoreFusion()
        self._attempted_at, self._discontinuity_count = timestamp, track.discontinuity_count
        factor = STABLE_INTERVAL_FACTOR if self._fusion.is_stable else 1
        self._interval_seconds = matcher.descriptor.recognition_interval_seconds * factor
