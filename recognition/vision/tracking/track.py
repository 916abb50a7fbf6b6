"""The geometry of one face, followed from frame to frame."""

from recognition.vision.alignment import SimilarityTransform
from recognition.vision.detection.detector import FaceDetector
from recognition.vision.faces import Face
from recognition.vision.frames import Frame
from recognition.vision.tracking.kalman import KalmanFilter


class Track:
    def __init__(self, track_id: int, face: Face, timestamp: float, detector: FaceDetector) -> None:
        self.track_id = track_id
        self.face = face
        self.seen_at = timestamp
        # Rises whenever the face is lost or changes suddenly, since another person may then have taken the track over.
        self.discontinuity_count = 0
        self._detector = detector
        self._filter = KalmanFilter(face.transform.origin)
        self._predicted_at = timestamp

    def update_position(self, frame: Frame, timestamp: float) -> bool:
        """Whether the face is found near the Kalman filter's prediction."""
        predicted = SimilarityTransform(self.face.transform.axis, self._filter.predict(timestamp - self._predicted_at))
        self._predicted_at = timestamp
        face = self._detector.track_face(frame, self.face, predicted)
        if face:
            self.add_detection(face, timestamp)
        else:
            self._filter.velocity = 0j
            self.discontinuity_count += 1
        return face is not None

    def add_detection(self, face: Face, timestamp: float) -> None:
        self._filter.correct(face.transform.origin)
        self.discontinuity_count += self._detector.has_appearance_changed(face, self.face)
        self.face, self.seen_at = face, timestamp
