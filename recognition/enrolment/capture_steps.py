"""The steps of a guided capture: straight ahead, then a little to each side."""

from dataclasses import dataclass
from enum import StrEnum
from statistics import median

from recognition.vision.sitting import SelectionResult

# A sitting keeps five frames a second, so this is three seconds of a good view. Less holds too few
# expressions for someone who skips the turns.
FRONT_FRAME_COUNT = 15
TURNED_FRAMES = 2
# About ten degrees, measured from the person's own straight-ahead: no nose is quite in the middle.
ENOUGH_TURN = 0.2
# Someone who cannot turn, or cannot see the prompt, still finishes in about eleven seconds.
TURN_TIMEOUT_SECONDS = 4
FRONT_SHARE = 0.4


class CaptureStep(StrEnum):
    FRONT = "front"
    LEFT = "left"
    RIGHT = "right"
    DONE = "done"


# A person's left is the right of the unmirrored picture, where Face.turn is positive.
YAW_SIGNS = {CaptureStep.LEFT: 1, CaptureStep.RIGHT: -1}
NEXT = {CaptureStep.FRONT: CaptureStep.LEFT, CaptureStep.LEFT: CaptureStep.RIGHT, CaptureStep.RIGHT: CaptureStep.DONE}


@dataclass(frozen=True)
class CaptureProgress:
    step: CaptureStep
    progress: float


class CaptureStateMachine:
    def __init__(self) -> None:
        self._step = CaptureStep.FRONT
        self._step_began = 0.0
        self._front_turns: list[float] = []
        self._turned_frames = 0
        self._skipped: set[CaptureStep] = set()

    def skip_step(self, step: CaptureStep) -> None:
        """Takes effect at the next frame. Only the turns can be skipped."""
        self._skipped.add(step)

    def update_progress(self, offer: SelectionResult, timestamp: float) -> CaptureProgress:
        """Where the capture stands, given what the sitting made of one more frame."""
        if offer.is_kept and offer.face:
            self._count(offer.face.yaw_ratio)
        while self._step != CaptureStep.DONE and self._step_progress(timestamp) >= 1:
            self._step, self._step_began, self._turned_frames = NEXT[self._step], timestamp, 0
        return CaptureProgress(self._step, round(self._progress(timestamp), 3))

    def _count(self, turn: float) -> None:
        if self._step == CaptureStep.FRONT:
            self._front_turns.append(turn)
        elif YAW_SIGNS.get(self._step, 0) * (turn - median(self._front_turns)) >= ENOUGH_TURN:
            self._turned_frames += 1

    def _step_progress(self, timestamp: float) -> float:
        if self._step == CaptureStep.FRONT:
            return len(self._front_turns) / FRONT_FRAME_COUNT
        if self._step in self._skipped:
            return 1
        return max(self._turned_frames / TURNED_FRAMES, (timestamp - self._step_began) / TURN_TIMEOUT_SECONDS)

    def _progress(self, timestamp: float) -> float:
        if self._step == CaptureStep.DONE:
            return 1
        if self._step == CaptureStep.FRONT:
            return FRONT_SHARE * self._step_progress(timestamp)
        turns = (self._step == CaptureStep.RIGHT) + self._step_progress(timestamp)
        return FRONT_SHARE + (1 - FRONT_SHARE) * turns / 2
