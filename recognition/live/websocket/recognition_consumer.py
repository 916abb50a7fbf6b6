"""/ws/live/: the transport for a RecognitionSession."""

from time import thread_time
from typing import Any

from gallery.models import SiteSettings
from recognition.live.protocol import Reply, encode_stage_images
from recognition.live.recognition_session import RecognitionSession
from recognition.live.scheduler import FrameCostEstimator
from recognition.live.viewers import Viewer, ViewerContext
from recognition.live.websocket.frame_consumer import FrameConsumer
from recognition.runtime import get_runtime
from recognition.vision.frames import Frame
from recognition.vision.results import get_face_limit_fields


class RecognitionConsumer(FrameConsumer):
    def __init__(self, **dependencies: Any) -> None:
        super().__init__(**dependencies)
        self._session = RecognitionSession(get_runtime().model)
        self._cost = FrameCostEstimator()

    def is_authorised(self, viewer: Viewer, site: SiteSettings) -> bool:
        return viewer.can_view_live(site)

    def apply_option(self, name: str, value: Any) -> bool:
        is_valid = name == "eigenfaces" and (value is None or (type(value) is int and value >= 0))
        if is_valid:
            self._session.debug_eigenface_count = value
        return is_valid

    def can_run_inline(self, jpeg: bytes, context: ViewerContext) -> bool:
        return self._cost.can_run_inline(jpeg, context.matcher.descriptor)

    def handle_jpeg(self, jpeg: bytes, context: ViewerContext) -> Reply:
        started_at = thread_time()
        reply = super().handle_jpeg(jpeg, context)
        self._cost.add_measurement(thread_time() - started_at)
        return reply

    def process_frame(self, frame: Frame, timestamp: float, context: ViewerContext) -> Reply:
        result = self._session.process_frame(frame, timestamp, context)
        self.downscale_level = result.next_downscale_level
        reply: Reply = {"faces": [face.as_json(result.names) for face in result.faces]}
        reply |= get_face_limit_fields(result.faces)
        if stages := result.debug_stages:
            images = {name: getattr(stages, name) for name in ("motion", "crossings", "normalised", "reconstruction")}
            reply["stages"] = {**encode_stage_images(**images), "regions": stages.regions}
        if result.collects_unknown_faces:
            reply["learning"] = True
        return reply
