"""/ws/enrol/: the transport for an EnrolmentSession."""

from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async

from gallery.models import SiteSettings
from recognition.enrolment.capture_steps import YAW_SIGNS, CaptureStep
from recognition.live.enrolment_session import EnrolmentSession
from recognition.live.protocol import Reply
from recognition.live.viewers import Viewer, ViewerContext
from recognition.live.websocket.frame_consumer import FrameConsumer
from recognition.runtime import get_runtime
from recognition.vision.frames import Frame
from recognition.vision.results import HINTS

ACCOUNT_CHANGED = "This page was opened for another account, so nothing was stored. Reload it."


class EnrolmentConsumer(FrameConsumer):
    def __init__(self, **dependencies: Any) -> None:
        super().__init__(**dependencies)
        self._session = EnrolmentSession(get_runtime().model)
        self._is_first_frame = True

    def is_authorised(self, viewer: Viewer, site: SiteSettings) -> bool:
        return viewer.person_id is not None

    def apply_option(self, name: str, value: Any) -> bool:
        is_valid = name == "skip" and value in list(YAW_SIGNS)
        if is_valid:
            self._session.skip_step(CaptureStep(value))
        return is_valid

    def process_frame(self, frame: Frame, timestamp: float, context: ViewerContext) -> Reply:
        if self._is_first_frame and not self._is_expected_person():
            self._session.abort_capture(ACCOUNT_CHANGED)
        self._is_first_frame = False
        result = self._session.process_frame(frame, timestamp)
        return {"step": result.step, "progress": result.progress, "hint": HINTS.get(result.quality_issue)}

    async def complete_reply(self, reply: Reply) -> Reply:
        if reply.get("step") != CaptureStep.DONE:
            return reply
        finish_capture = database_sync_to_async(self._session.finish_capture, thread_sensitive=False)
        return reply | await finish_capture(self.subscription.viewer.person_id)

    def _is_expected_person(self) -> bool:
        """The page names its person in the URL, since someone else may have signed in from another tab."""
        expected_ids = parse_qs(self.scope["query_string"].decode("latin-1")).get("person", [])
        return set(expected_ids) <= {str(self.subscription.viewer.person_id)}
