"""Live recognition on one stream, whatever delivers its frames."""

from collections.abc import Mapping
from dataclasses import dataclass

from recognition.live.unknown_faces.collector import UnknownFaceCollector
from recognition.live.viewers import ViewerContext
from recognition.vision.camera import Camera
from recognition.vision.debug_stages import DebugStages, render_debug_stages
from recognition.vision.frames import Frame
from recognition.vision.model import PretrainedModel
from recognition.vision.results import FaceResult


@dataclass(frozen=True)
class RecognitionResult:
    """It refers only to people whom the viewer may see, so any sink may show all of it."""

    faces: list[FaceResult]
    names: Mapping[int, str]  # of the people in `faces`
    next_downscale_level: int  # for `Frame.from_jpeg`
    collects_unknown_faces: bool
    debug_stages: DebugStages | None


class RecognitionSession:
    """Synchronous, and makes no query. Use it from one thread at a time."""

    def __init__(self, model: PretrainedModel) -> None:
        self.debug_eigenface_count: int | None = None  # if set, results have `debug_stages`
        self._renderer = model.eigenface_renderer
        self._camera = Camera(model.locator)
        self._collector = UnknownFaceCollector(model.locator)

    def process_frame(self, frame: Frame, timestamp: float, context: ViewerContext) -> RecognitionResult:
        """`timestamp` is in seconds, on any clock that never goes back."""
        faces = self._camera.see(frame, timestamp, context.matcher)
        if context.collects_unknown_faces:
            self._collector.add_frame(frame, faces, timestamp)
        if context.invalidated_person_revisions:
            faces = [face.without_identity() if context.is_invalidated(face.person_id) else face for face in faces]
        names = {face.person_id: context.names[face.person_id] for face in faces if face.person_id is not None}
        stages = None
        if (eigenface_count := self.debug_eigenface_count) is not None:
            stages = render_debug_stages(self._camera.tracker, frame, self._renderer, eigenface_count)
        return RecognitionResult(faces, names, self._camera.spare_halvings(), context.collects_unknown_faces, stages)
