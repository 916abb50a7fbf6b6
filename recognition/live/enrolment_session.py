"""The guided capture, whatever delivers its frames. Nothing is stored until the last step is done."""

import logging
from dataclasses import dataclass
from typing import Any

from django.db import Error

from gallery.errors import OperationRejectedError
from recognition.enrolment.capture import save_capture
from recognition.enrolment.capture_steps import CaptureStateMachine, CaptureStep
from recognition.vision.frames import Frame
from recognition.vision.model import PretrainedModel
from recognition.vision.quality import QualityIssue
from recognition.vision.sitting import Sitting

logger = logging.getLogger(__name__)

PERSON_CHANGED = "The face in view seems to have changed, so nothing was stored. Please start again."
SAVE_FAILED = "The site could not save your photos just now. Please try again in a moment."


@dataclass(frozen=True)
class EnrolmentResult:
    step: CaptureStep
    progress: float
    quality_issue: QualityIssue | None = None


class EnrolmentSession:
    """Synchronous. Only `finish_capture` makes queries. Process frames in one thread at a time."""

    def __init__(self, model: PretrainedModel) -> None:
        self._selector = Sitting(model, first_person_only=True)
        self._steps = CaptureStateMachine()
        self._outcome: dict[str, Any] | None = None

    def skip_step(self, step: CaptureStep) -> None:
        self._steps.skip_step(step)

    def abort_capture(self, message: str) -> None:
        """Ends the capture without storing anything, unless it has already ended."""
        self._outcome = self._outcome or {"refused": message}

    def process_frame(self, frame: Frame, timestamp: float) -> EnrolmentResult:
        """`timestamp` is in seconds. When the result's step is DONE, call `finish_capture`."""
        selection = self._selector.offer(frame, timestamp)
        if self._selector.has_person_changed:
            self.abort_capture(PERSON_CHANGED)
        if self._outcome:
            return EnrolmentResult(CaptureStep.DONE, 1)
        progress = self._steps.update_progress(selection, timestamp)
        return EnrolmentResult(progress.step, progress.progress, selection.quality_issue)

    def finish_capture(self, person_id: int | None) -> dict[str, Any]:
        """Commits the photos once, and returns the same `saved` or `refused` value on every call."""
        if self._outcome is None:
            try:
                self._outcome = {"saved": save_capture(person_id, self._selector)}
            except OperationRejectedError as error:
                self._outcome = {"refused": str(error)}
            except Error as error:
                logger.warning("A capture could not be saved: %s", error)
                self._outcome = {"refused": SAVE_FAILED}
        return self._outcome
