"""The paper's Figure 2 for one live camera or video file: tracking, then identification of each track."""

import math
from weakref import WeakKeyDictionary

from recognition.vision.alignment import compute_downscale_level
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.results import FaceResult, deduplicate_identities
from recognition.vision.tracking.identifier import TrackIdentifier
from recognition.vision.tracking.track import Track
from recognition.vision.tracking.tracker import LIVE_SCHEDULE, DetectionSchedule, FaceTracker

# A file has no deadline. Other orientations would still make every frame of an empty room four times as slow.
FILE_SCHEDULE = DetectionSchedule(interval_seconds=0.0, rotated_interval_seconds=1.0)


class Camera:
    """Holds one stream's state. Use it from one thread at a time."""

    def __init__(self, detector: FaceDetector, schedule: DetectionSchedule = LIVE_SCHEDULE) -> None:
        self.tracker = FaceTracker(detector, schedule)
        self._detector = detector
        self._identifiers = WeakKeyDictionary[Track, TrackIdentifier]()  # each lasts as long as its track
        self._descriptor_eye_distance = math.inf

    def see(self, frame: Frame, seconds: float, matcher: Matcher) -> list[FaceResult]:
        """The faces in the next frame. `seconds` is its timestamp, on any clock that never goes back."""
        self._descriptor_eye_distance, results = matcher.descriptor.input_eye_distance, []
        for track in self.tracker.update_tracks(frame, seconds):
            results.append(self._get_identifier(track).identify_track(track, frame, self.tracker.stream_time, matcher))
        return deduplicate_identities(results)

    def spare_halvings(self) -> int:
        """The downscale level for `Frame.from_jpeg` that will probably leave the next frame enough detail."""
        level = self.tracker.get_max_downscale_level()
        for track in self.tracker.tracks:
            if self._get_identifier(track).is_attempt_due(track, self.tracker.next_stream_time):
                level = min(level, compute_downscale_level(track.face.eye_distance, self._descriptor_eye_distance))
        return level

    def _get_identifier(self, track: Track) -> TrackIdentifier:
        return self._identifiers.get(track) or self._identifiers.setdefault(track, TrackIdentifier(self._detector))
