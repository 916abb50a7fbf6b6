"""Pick the frames of a video to enrol. Only commands import this module, so web processes do not load FFmpeg twice."""

from collections import Counter
from itertools import takewhile
from pathlib import Path

from recognition.enrolment.selection import REJECTION_MESSAGES, NoUsableFaceError
from recognition.media.errors import DamagedVideoError
from recognition.media.videos import Video
from recognition.vision.crops import Crop
from recognition.vision.model import PretrainedModel
from recognition.vision.quality import QualityIssue
from recognition.vision.sitting import Sitting
from recognition.vision.tracking.tracker import DetectionSchedule

CROPS_PER_CLIP = 15
MAX_CLIP_SECONDS = 120
# Enrolment needs only some of the frames, in whichever orientation the video has.
CLIP_SCHEDULE = DetectionSchedule(interval_seconds=1.0, rotated_interval_seconds=1.0)


def select_clip_crops(path: Path, model: PretrainedModel) -> list[Crop]:
    """Sharp, varied frames of the one person in a video. Of a damaged one, they come from what can be decoded."""
    sitting, hints = Sitting(model, schedule=CLIP_SCHEDULE), Counter[QualityIssue]()
    frames = takewhile(lambda timed: timed[0] <= MAX_CLIP_SECONDS, Video(path).read_frames())
    try:
        hints.update(hint for seconds, frame in frames if (hint := sitting.offer(frame, seconds).quality_issue))
    except DamagedVideoError:
        if not sitting.sample_count:
            raise
    if crops := sitting.crops(CROPS_PER_CLIP):
        return crops
    del hints[QualityIssue.NO_FACE]  # what was wrong while someone was in view says more
    raise NoUsableFaceError(REJECTION_MESSAGES[max(hints, key=hints.__getitem__, default=QualityIssue.NO_FACE)])
