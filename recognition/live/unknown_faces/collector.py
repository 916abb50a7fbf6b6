"""Picks, on one camera, the few crops of each unknown face that the learning step keeps."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import connection

from recognition.live import executors
from recognition.live.unknown_faces.clustering import record_visit
from recognition.vision.crops import Crop, cut_crop
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.frames import Frame
from recognition.vision.quality import check_enrolment_quality
from recognition.vision.results import FaceResult

CROPS_PER_VISIT = 3
# Before the first crop, so that a member has time to be named, and between crops, so that they differ.
PAUSE_SECONDS = 0.7

logger = logging.getLogger(__name__)
# Visits that wait to be stored. Past this many they are dropped: a stranger who returns is seen again.
_backlog = threading.BoundedSemaphore(16)


@dataclass
class _Visit:
    next_crop: float
    crops: list[Crop] = field(default_factory=list)
    settled: bool = False


class UnknownFaceCollector:
    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self._visits: dict[int, _Visit] = {}

    def add_frame(self, frame: Frame, face_results: Sequence[FaceResult], timestamp: float) -> None:
        self._visits = {
            s.track_id: self._visits.get(s.track_id) or _Visit(timestamp + PAUSE_SECONDS) for s in face_results
        }
        for face_result in face_results:
            visit = self._visits[face_result.track_id]
            visit.settled |= face_result.person_id is not None
            if visit.settled or timestamp < visit.next_crop:
                continue
            visit.next_crop = timestamp + PAUSE_SECONDS
            if check_enrolment_quality(frame, face_result.face, self._detector) is None:
                visit.crops.append(cut_crop(frame, face_result.face))
            visit.settled = len(visit.crops) == CROPS_PER_VISIT
            if visit.settled and _backlog.acquire(blocking=False):
                executors.UNKNOWN_FACES.submit(_store, visit.crops)


def _store(crops: list[Crop]) -> None:
    try:
        record_visit(crops)
    except Exception:
        logger.exception("A stranger's visit could not be stored")
    finally:
        _backlog.release()
        connection.close()
