import numpy as np
import pytest

from recognition.vision.numeric.arrays import l2_normalise
from recognition.vision.tracking.score_fusion import INITIAL_MARGIN, MAX_INDEPENDENT_ATTEMPTS, VIDEO_MARGIN, ScoreFusion
from tests.support.video_trials import build_matcher

LOWEST_BAR = VIDEO_MARGIN + INITIAL_MARGIN / MAX_INDEPENDENT_ATTEMPTS


@pytest.fixture
def after(descriptor, embeddings):
    """The evidence from a look every tenth of a second, each so many deviations over a photo's threshold."""
    own = l2_normalise(embeddings[1][0].astype(np.float32))
    other = l2_normalise(np.roll(own, 1) - np.roll(own, 1).dot(own) * own)
    matcher = build_matcher({1: own[None]}, descriptor, retrained=False).without_small_gallery_penalty

    def add(margins):
        evidence = ScoreFusion()
        for step, margin in enumerate(margins):
            score = descriptor.calibration.compute_score(matcher.z_threshold + margin)
            evidence.add_embedding(score * own + (1 - score**2) ** 0.5 * other, step / 10, matcher)
        return evidence

    return add


@pytest.mark.parametrize(("margin", "settled"), [(-1, True), (0.3, False), (2, True)])
def test_only_a_face_that_is_nearly_named_stays_under_close_watch(after, margin, settled):
    assert after([margin] * 8).is_stable is settled


def test_looking_often_does_not_lower_the_bar(after):
    assert after([LOWEST_BAR - 0.03] * 200).match.person_id is None
    assert after([LOWEST_BAR + 0.03] * 5).match.person_id == 1
