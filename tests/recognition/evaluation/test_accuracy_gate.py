"""The floors under the figures in docs/accuracy.md, on the research data."""

import os
from functools import cache

import numpy as np
import pytest

from recognition.evaluation.datasets import list_photos_by_person, load_dataset, read_frame
from recognition.evaluation.degradations import DEGRADATIONS
from recognition.evaluation.metrics import Rates
from recognition.evaluation.robustness import RobustnessEvaluator
from recognition.evaluation.simulation import simulate_gallery
from recognition.evaluation.summary import EvaluationSummary
from recognition.reference import load_reference
from recognition.vision.location import find_faces
from recognition.vision.threads import limit_blas_threads
from tests.support.mixed_gallery import ONE_CAMERA_SETS, run_mixed_camera_protocol
from tests.support.processes import skip_or_fail
from tests.support.video_trials import run_one_second_trials, run_single_identity_trials

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def require_research_data():
    if not os.environ.get("FACESITE_TEST_SHARED"):
        skip_or_fail("The research data that FACESITE_TEST_SHARED should name")


@pytest.fixture(scope="module", autouse=True)
def single_blas_thread():
    """Photos are processed in threads already, so a BLAS pool would only oversubscribe the cores."""
    with limit_blas_threads():
        yield


@cache
def examine(research_directory, name, descriptor="gradients"):
    return load_dataset(
        list_photos_by_person(research_directory / "faces/eval" / name),
        load_reference().locator,
        load_reference().descriptors[descriptor],
        lambda: None,
    )


@pytest.mark.parametrize(
    ("name", "found", "rank1", "named", "named_alone"),
    [
        ("orl", 0.99, 0.99, 0.97, 0.97),
        ("yale", 0.99, 0.98, 0.97, 0.97),
        ("faces96", 0.99, 0.99, 0.98, 0.97),
        ("fei", 0.99, 0.99, 0.98, 0.98),
        ("lfw", 0.99, 0.88, 0.37, 0.62),
    ],
)
def test_members_are_named_and_strangers_are_not(research_directory, name, found, rank1, named, named_alone):
    result = EvaluationSummary.from_dataset(examine(research_directory, name), [])
    assert result.open_set.fpir <= 0.01 and result.open_set.misidentification_rate <= 0.005
    assert result.single_identity.fpir <= 0.005
    assert result.detection_rate >= found and result.rank1 >= rank1
    assert result.open_set.tpir >= named and result.single_identity.tpir >= named_alone


@pytest.mark.parametrize("name", ["orl", "faces96", "fei"])
def test_strangers_are_not_taken_for_people_who_enrolled_after_retraining(research_directory, name):
    dataset = examine(research_directory, name)
    subjects, outcomes = dataset.build_subjects(), []
    for order in (np.random.default_rng(seed).permutation(len(subjects)).tolist() for seed in range(10)):
        outcomes += simulate_gallery(
            dataset.descriptor, subjects, order[:12], newcomer_ids=order[12:18], probe_ids=order[18:]
        )
    assert Rates.from_outcomes(outcomes).fpir <= 0.01


@pytest.mark.parametrize("newcomers", [False, True])
@pytest.mark.parametrize("name", ONE_CAMERA_SETS)
def test_people_from_other_cameras_do_not_let_strangers_in(research_directory, name, newcomers):
    rates = run_mixed_camera_protocol(
        {each: examine(research_directory, each) for each in ONE_CAMERA_SETS}, name, newcomers
    )
    assert rates.fpir <= 0.01 and rates.misidentification_rate <= 0.005 and rates.tpir >= 0.9


def test_the_papers_own_descriptor(research_directory):
    result = EvaluationSummary.from_dataset(examine(research_directory, "orl", "pixels"), [])
    assert result.rank1 >= 0.92 and result.open_set.fpir <= 0.01


def test_clutter_gets_at_most_one_box_in_a_hundred_pictures(research_directory):
    paths = list((research_directory / "faces/eval/clutter").iterdir())
    assert sum(len(find_faces(read_frame(path), load_reference().locator)) for path in paths) <= len(paths) / 100


def test_spoiled_photos_are_still_named(research_directory):
    robustness, conditions = (
        RobustnessEvaluator(examine(research_directory, "orl"), lambda: None),
        {each.title: each for each in DEGRADATIONS},
    )
    floors = {("Tilt", 40): 0.9, ("Scale", 0.5): 0.9, ("Scale", 3): 0.9, ("Brightness", 0.25): 0.9}
    floors |= {("Side light", 0.8): 0.9, ("Blur", 2): 0.9, ("Occlusion", 0.2): 0.8}
    points = {
        (title, strength): robustness.measure_degradation(conditions[title], strength) for title, strength in floors
    }
    assert {
        key: point.tpir for key, point in points.items() if point.tpir < floors[key] or point.misidentification_rate
    } == {}


def test_the_papers_live_trial(research_directory):
    right, wrong = run_one_second_trials(research_directory / "faces/video/standing", load_reference().gradients)
    assert right >= 98 and wrong == 0


@pytest.mark.parametrize("retrained", [False, True])
def test_nobody_else_is_ever_named_on_video_whichever_clip_is_enrolled(research_directory, retrained):
    directory, descriptor = research_directory / "faces/video/standing", load_reference().gradients
    own, others = zip(
        *(run_single_identity_trials(directory, descriptor, clip, retrained) for clip in range(6)), strict=True
    )
    assert np.mean(np.concatenate(own)) >= 0.93 and not np.concatenate(others).any()
