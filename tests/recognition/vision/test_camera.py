from dataclasses import replace

import numpy as np
import pytest

from recognition.media.videos import Video
from recognition.reference import load_reference
from recognition.vision.camera import Camera
from recognition.vision.debug_stages import render_debug_stages
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from recognition.vision.pipeline import describe_crop
from recognition.vision.quality import QualityIssue
from recognition.vision.sitting import Sitting
from recognition.vision.tracking.kalman import KalmanFilter
from tests.support.faces import encode_jpeg, get_jitter, render_crowd, render_scene
from tests.support.video_trials import build_matcher

EMPTY_ROOM = render_scene()


@pytest.fixture(scope="module")
def matcher(descriptor, embeddings):
    return build_matcher({person: embeddings[person][:5] for person in (1, 2, 3)}, descriptor)


@pytest.fixture
def watch(detector, matcher):
    def play(pictures, rate=30):
        camera = Camera(detector)
        return [camera.see(Frame.from_pixels(each), index / rate, matcher) for index, each in enumerate(pictures)]

    return play


def people(seen):
    return [[face_result.person_id for face_result in face_results] for face_results in seen]


def test_a_person_who_sits_still_is_never_lost(watch, photos):
    seen = watch([render_scene(photos[1][6])] * 100)
    assert {(each.track_id, each.person_id) for (each,) in seen} == {(1, 1)}


@pytest.mark.parametrize("rate", [10, 30, 2000])
def test_motion_finds_a_newcomer_before_the_next_sweep(watch, photos, rate):
    entering = [render_scene(photos[1][6], scale=1.2, shift=(-200 + 6 * step, 0)) for step in range(4)]
    assert people(watch([EMPTY_ROOM] * 3 + entering, rate))[-1] == [1]


def test_most_frames_are_decoded_small_and_give_the_same_answers(detector, matcher, photos, watch):
    pictures = [EMPTY_ROOM] * 10 + [render_scene(photos[1][6], scale=3, **get_jitter(step)) for step in range(50)]
    camera, seen, downscale_level = Camera(detector), [], []
    for index, picture in enumerate(pictures):
        downscale_level.append(camera.spare_halvings())
        seen.append(camera.see(Frame.from_jpeg(encode_jpeg(picture), downscale_level[-1]), index / 30, matcher))
    expected = watch(pictures)
    assert np.count_nonzero(downscale_level) > 50 and people(seen) == people(expected) and people(seen)[-1] == [1]
    assert np.abs(seen[-1][0].face.points - expected[-1][0].face.points).max() < 3


def test_live_camera_finds_the_faces_of_a_photo_of_the_same_frame(detector, matcher):
    camera, crowd = Camera(detector), encode_jpeg(render_crowd())
    frames = [encode_jpeg(render_scene(size=(1280, 720)))] * 5 + [crowd] * 30
    for index, frame in enumerate(frames):
        face_results = camera.see(Frame.from_jpeg(frame, camera.spare_halvings()), index / 30, matcher)
    assert len(face_results) == len(find_faces(Frame.from_jpeg(crowd), detector)) == 24


def test_a_fast_head_keeps_its_track(watch, photos):
    seen = watch([render_scene(photos[1][6], scale=1.2, shift=(180 * np.sin(step / 9), 0)) for step in range(60)])
    assert {each.track_id for face_results in seen for each in face_results} == {1}
    assert people(seen).count([1]) >= 57


def test_each_of_several_people_keeps_a_track_and_a_name(watch, photos):
    seen = watch(
        [render_scene(photos[1][6], photos[8][0], photos[2][6], scale=1.4, **get_jitter(step)) for step in range(60)]
    )
    assert len({each.track_id for face_results in seen for each in face_results}) == 3
    assert all(
        [each.person_id for each in sorted(face_results, key=lambda each: each.face.box)] == [1, None, 2]
        for face_results in seen
    )


@pytest.mark.parametrize("other", range(4, 13))
def test_a_name_is_dropped_on_the_frame_in_which_another_face_takes_over(watch, photos, other):
    seen = people(watch([render_scene(photos[1][6])] * 25 + [render_scene(photos[other][0])] * 10))
    assert seen[24] == [1] and not any(1 in each for each in seen[25:])


def test_a_new_matcher_takes_effect_at_once(detector, matcher, photos):
    camera, frame = Camera(detector), Frame.from_pixels(render_scene(photos[1][6]))
    matchers = [matcher, matcher, matcher.with_changes({1: None}), matcher]
    assert [camera.see(frame, step / 30, each)[0].person_id for step, each in enumerate(matchers)] == [1, 1, None, 1]


def test_strangers_who_are_watched_for_two_minutes_each_get_no_name(watch, photos):
    for person in photos[4:9]:
        pictures = [
            render_scene(person[step // 6], size=(320, 240), scale=1.3, **get_jitter(step)) for step in range(60)
        ]
        seen = people(watch(pictures * 20, rate=10))
        assert seen.count([None]) > 1100 and {each for names in seen for each in names} == {None}


def test_the_kalman_filter_learns_a_steady_speed():
    point = KalmanFilter(0j)
    for step in range(1, 20):
        point.predict(0.1)
        point.correct((30 + 10j) * step)
    assert point.predict(0.1) == pytest.approx((30 + 10j) * 20, abs=0.1)


def test_more_eigenfaces_reconstruct_the_face_better(detector, matcher, photos):
    camera, frame = Camera(detector), Frame.from_pixels(render_scene(photos[1][0]))
    camera.see(frame, 0, matcher)
    stages = [
        render_debug_stages(camera.tracker, frame, load_reference().eigenface_renderer, count)
        for count in (0, 6, 36, 100)
    ]
    likeness = [np.corrcoef(each.normalised.ravel(), each.reconstruction.ravel())[0, 1] for each in stages]
    assert likeness == sorted(likeness) and likeness[-1] > 0.9


def test_a_sitting_keeps_only_the_person_who_was_there_most(detector, descriptor, matcher, photos):
    sitting = Sitting(load_reference())
    for step, photo in enumerate(photos[1][:5] * 3 + photos[2][:2] * 2):
        sitting.offer(Frame.from_pixels(render_scene(photo, **get_jitter(step))), step / 4)
    assert sitting.sample_count >= 15
    assert {
        matcher.identify_embedding(describe_crop(crop, detector, descriptor)).person_id for crop in sitting.crops(20)
    } == {1}


def test_a_sitting_asks_for_exactly_one_person(photos):
    pictures = EMPTY_ROOM, render_scene(photos[1][0], photos[2][0])
    assert [Sitting(load_reference()).offer(Frame.from_pixels(each), 0).quality_issue for each in pictures] == [
        QualityIssue.NO_FACE,
        QualityIssue.MULTIPLE_FACES,
    ]


def test_two_real_people_who_tilt_their_heads_keep_their_own_tracks(detector, matcher, research_directory):
    camera = Camera(detector)
    for seconds, frame in Video(research_directory / "faces/video/several/two_tilt_heads.gif").read_frames():
        left, right = sorted(camera.see(frame, seconds, matcher), key=lambda each: each.face.box)
        assert {left.track_id, right.track_id} == {1, 2}


def test_track_evidence_resets_on_revision_and_not_on_matcher_object(detector, matcher, photos):
    def count_attempts(get_matcher):
        camera, frame = Camera(detector), Frame.from_pixels(render_scene(photos[1][6]))
        results = [camera.see(frame, step / 30, get_matcher())[0] for step in range(30)]
        return len({id(result.embedding) for result in results})

    assert count_attempts(lambda: replace(matcher)) == count_attempts(lambda: matcher) < 10
    assert count_attempts(lambda: matcher.with_changes({})) == 30
