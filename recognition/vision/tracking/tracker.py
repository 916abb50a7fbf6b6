"""Follows the faces of one stream and finds new ones, without identifying them."""

import itertools
import math
from dataclasses import dataclass

from recognition.vision.alignment import compute_downscale_level
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.location import (
    FULL_FRAME_SEARCH_AREA,
    detect_rotated_faces,
    detect_upright_faces,
    get_min_eye_distance,
)
from recognition.vision.motion import Motion, TemporalFilter
from recognition.vision.tracking.track import Track

MOTION_SEARCH_INTERVAL_SECONDS = 0.15  # moving regions are searched this often, for people who come in
# The stream's own clock counts each frame as lasting this long at least and at most. A replayed
# clip then acts like a live one, and a busy server's cameras do not search on every frame.
MIN_FRAME_SECONDS, MAX_FRAME_SECONDS = 1 / 30, 1 / 10
MAX_PAUSE_SECONDS = 2.0  # after a longer one, all tracks are dropped
TRACK_LIFETIME_SECONDS = 0.7  # a face that is found again within this time keeps its track

MOTION_SEARCH_AREA = 320 * 240  # pixels that the detector may process, if the whole frame moves
MAX_MOTION_REGION_COUNT = 3


@dataclass(frozen=True)
class DetectionSchedule:
    """How often the whole frame is searched as a photo is, for faces that are still or small."""

    interval_seconds: float
    rotated_interval_seconds: float | None  # for the other three orientations; None for never


LIVE_SCHEDULE = DetectionSchedule(interval_seconds=1.0, rotated_interval_seconds=None)


class FaceTracker:
    def __init__(self, detector: FaceDetector, schedule: DetectionSchedule = LIVE_SCHEDULE) -> None:
        self.tracks: list[Track] = []  # those in view
        self.motion: Motion | None = None
        self.stream_time = 0.0  # of the last frame, in seconds on the stream's own clock
        self._detector = detector
        self._schedule = schedule
        self._lost_tracks: list[Track] = []
        self._track_ids = itertools.count(1)
        self._temporal_filter = TemporalFilter()
        self._frame_size, self._min_eye_distance = (0, 0), 0.0
        self._full_searched_at = self._rotated_searched_at = self._searched_at = -math.inf
        self._last_timestamp, self._frame_seconds = math.inf, MIN_FRAME_SECONDS

    @property
    def next_stream_time(self) -> float:
        return self.stream_time + self._frame_seconds

    def update_tracks(self, frame: Frame, timestamp: float) -> list[Track]:
        """The tracks in the next frame. `timestamp` is in seconds, on any clock that never goes back."""
        elapsed_seconds, self._last_timestamp = timestamp - self._last_timestamp, timestamp
        if self._frame_size != (frame.width, frame.height) or elapsed_seconds > MAX_PAUSE_SECONDS:
            self._frame_size, self.tracks, self._lost_tracks = (frame.width, frame.height), [], []
            self._full_searched_at = self._rotated_searched_at = -math.inf
            self._min_eye_distance = get_min_eye_distance(frame, self._detector, FULL_FRAME_SEARCH_AREA)
        self._frame_seconds = min(max(elapsed_seconds, MIN_FRAME_SECONDS), MAX_FRAME_SECONDS)
        self.stream_time = self.next_stream_time
        self.motion = self._temporal_filter.add_frame(frame)
        has_lost_track = self._update_positions(frame)
        if self._is_full_search_due(self.stream_time):
            self._search_full_frame(frame)
        elif has_lost_track or self.stream_time - self._searched_at >= MOTION_SEARCH_INTERVAL_SECONDS:
            self._search_regions(frame, self.motion)
        return self.tracks

    def get_max_downscale_level(self) -> int:
        """How often the next frame can probably be halved without affecting `update_tracks`."""
        if self.motion is None:
            return 0
        eye_distances = [track.face.eye_distance for track in self.tracks]
        if self._is_full_search_due(self.next_stream_time):
            eye_distances.append(self._min_eye_distance)
        if not eye_distances:
            return self.motion.downscale_level
        level = compute_downscale_level(min(eye_distances), self._detector.input_eye_distance)
        return min(level, self.motion.downscale_level)

    def _update_positions(self, frame: Frame) -> bool:
        """Whether a track was lost."""
        tracks: list[Track] = []
        for track in self.tracks:
            if not track.update_position(frame, self.stream_time):
                self._lost_tracks.append(track)
            # Two tracks on one face: people have crossed, and the older track keeps it.
            elif not any(track.face.overlaps(other.face) for other in tracks):
                tracks.append(track)
        self._lost_tracks = [
            track for track in self._lost_tracks if self.stream_time - track.seen_at < TRACK_LIFETIME_SECONDS
        ]
        has_lost_track, self.tracks = len(tracks) < len(self.tracks), tracks
        return has_lost_track

    def _is_full_search_due(self, stream_time: float) -> bool:
        return stream_time - self._full_searched_at >= self._schedule.interval_seconds

    def _search_full_frame(self, frame: Frame) -> None:
        self._full_searched_at = self._searched_at = self.stream_time
        for face in detect_upright_faces(frame, self._detector, self._get_faces()):
            self._associate_detection(face)
        interval = self._schedule.rotated_interval_seconds
        if interval is not None and self.stream_time - self._rotated_searched_at >= interval:
            self._rotated_searched_at = self.stream_time
            for face in detect_rotated_faces(frame, self._detector, self._get_faces()):
                self._associate_detection(face)

    def _search_regions(self, frame: Frame, motion: Motion) -> None:
        # Most motion is that of the people already in view, and says nothing about new ones.
        moving = motion.find_regions(excluded_boxes=[box for track in self.tracks for box in track.face.body_boxes])
        regions = [
            (box, get_min_eye_distance(frame, self._detector, MOTION_SEARCH_AREA))
            for box in moving[:MAX_MOTION_REGION_COUNT]
        ]
        regions += [(track.face.get_search_region(frame), self._min_eye_distance) for track in self._lost_tracks]
        if regions or self.tracks:
            self._searched_at = self.stream_time
        for box, min_eye_distance in regions:
            for face in self._detector.detect_faces(
                frame, box, min_eye_distance, self._get_faces(), is_exhaustive=False
            ):
                self._associate_detection(face)

    def _get_faces(self) -> list[Face]:
        return [track.face for track in self.tracks]

    def _associate_detection(self, face: Face) -> None:
        nearest = min(self._lost_tracks, key=lambda track: abs(track.face.centre - face.centre), default=None)
        if nearest and abs(nearest.face.centre - face.centre) < 2 * face.eye_distance:
            self._lost_tracks.remove(nearest)
            nearest.add_detection(face, self.stream_time)
            self.tracks.append(nearest)
        else:
            self.tracks.append(Track(next(self._track_ids), face, self.stream_time, self._detector))
