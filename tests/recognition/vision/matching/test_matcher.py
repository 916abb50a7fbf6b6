import numpy as np
import pytest

from recognition.vision.adaptation import adapt
from recognition.vision.descriptors.calibration import fit_impostor_tail
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.matching.candidates import NO_MATCH
from recognition.vision.matching.policy import MIN_UNADAPTED_GALLERY_SIZE, compute_confidence, compute_z_threshold
from recognition.vision.matching.scores import compute_score_matrix
from recognition.vision.numeric.arrays import l2_normalise
from recognition.vision.pipeline import identify_photo
from recognition.vision.tracking.score_fusion import ScoreFusion
from tests.support.faces import render_scene
from tests.support.video_trials import build_matcher


@pytest.fixture
def enrolled(embeddings):
    return {person: each[:5] for person, each in embeddings.items()}


def test_an_empty_gallery_names_nobody(descriptor, embeddings):
    matcher = build_matcher({}, descriptor)
    assert (
        matcher.identify_embedding(embeddings[0][0]) == NO_MATCH and matcher.rank_candidates(embeddings[0][0], 3) == []
    )


def test_one_photo_of_one_person_is_enough(descriptor, embeddings):
    matcher = build_matcher({7: embeddings[1][:1]}, descriptor)
    assert sum(matcher.identify_embedding(embedding).person_id == 7 for embedding in embeddings[1][1:]) >= 7
    assert all(
        matcher.identify_embedding(embedding) == NO_MATCH for person in (0, 2, 3, 4) for embedding in embeddings[person]
    )


def test_the_score_is_the_mean_of_two_mahalanobis_cosines(descriptor, embeddings, enrolled):
    matcher, probe = build_matcher(enrolled, descriptor), embeddings[3][8]
    photos, whitened = (matcher.whitening.whiten(each.astype(np.float32)) for each in (enrolled[3], probe))
    expected = (
        l2_normalise(photos.mean(axis=0)) @ l2_normalise(whitened)
        + (l2_normalise(photos) @ l2_normalise(whitened)).max()
    ) / 2
    assert matcher.search_candidates(probe)[0][:2] == (3, pytest.approx(expected, abs=1e-4))
    assert compute_score_matrix(l2_normalise(whitened)[None], [l2_normalise(photos)]).item() == pytest.approx(
        expected, abs=0.01
    )


def test_two_people_who_score_alike_are_both_unknown(descriptor, embeddings):
    matcher = build_matcher({0: embeddings[0][:5], 1: embeddings[0][:5], 2: embeddings[2][:5]}, descriptor)
    assert matcher.identify_embedding(embeddings[0][6]) == NO_MATCH
    assert matcher.identify_embedding(embeddings[2][6]).person_id == 2


def test_a_name_appears_once_in_a_photo(detector, descriptor, photos, enrolled):
    frame = Frame.from_pixels(render_scene(photos[1][6], photos[1][0], photos[2][6], scale=1.5))
    face_results = sorted(
        identify_photo(frame, detector, build_matcher(enrolled, descriptor)), key=lambda each: each.face.box
    )
    assert [face_result.person_id for face_result in face_results] == [None, 1, 2]


def test_updating_and_including_agree_with_building_afresh(descriptor, embeddings, enrolled):
    space = adapt(descriptor, enrolled)
    wanted = {person: each for person, each in enrolled.items() if person != 2} | {5: embeddings[5][5:]}
    fresh, old = (Matcher.build(descriptor, space, people, 0.005) for people in (wanted, enrolled))
    for changed in (old.with_changes({2: None, 5: wanted[5]}), old.with_changes({2: None}).with_overlay(5, wanted[5])):
        assert all(
            changed.identify_embedding(each[-1]) == fresh.identify_embedding(each[-1]) for each in embeddings.values()
        )
    assert old.identify_embedding(embeddings[2][6]).person_id == 2


@pytest.mark.parametrize("people", [1, 30, 10_000])
def test_the_threshold_passes_strangers_at_the_chosen_rate(people):
    random = np.random.default_rng(0)
    calibration = fit_impostor_tail(np.tanh(random.normal(0.1, 0.08, 400_000)))
    least = calibration.compute_score(compute_z_threshold(0.02, people))
    best = np.tanh(random.normal(0.1, 0.08, (1500, people)).max(axis=1))
    assert 0.008 < np.mean(best > least) < 0.035


def test_certainty_rises_with_the_score_and_falls_with_the_gallery():
    assert (
        0.5
        < compute_confidence(compute_z_threshold(0.005, 1), 1)
        < compute_confidence(4, 1)
        < compute_confidence(6, 1)
        <= 1
    )
    assert compute_confidence(4, 1000) < compute_confidence(4, 10)


def test_people_placed_together_are_placed_as_each_is_alone(descriptor, embeddings):
    groups = [embeddings[0][:1], embeddings[1][:4], embeddings[2][:2]]
    space = adapt(descriptor, dict(enumerate(groups)))
    for placed, group in zip(space.transform_groups(groups), groups, strict=True):
        assert placed == pytest.approx(space.transform_embeddings(group), abs=1e-5)


def test_retraining_takes_out_what_the_gallery_shares(descriptor, embeddings):
    camera = l2_normalise(np.random.default_rng(0).normal(size=descriptor.embedding_size)) * 0.6
    seen = {person: l2_normalise(each + camera) for person, each in embeddings.items()}
    members, strangers = {person: seen[person] for person in range(7)}, np.vstack([seen[p] for p in range(7, 13)])
    before, after = (build_matcher(members, descriptor, retrained) for retrained in (False, True))
    assert (
        np.mean([after.search_candidates(v)[0].score for v in strangers])
        < np.mean([before.search_candidates(v)[0].score for v in strangers]) - 0.15
    )
    assert all(after.identify_embedding(embedding) == NO_MATCH for embedding in strangers)


def test_retraining_does_not_lower_the_bar_for_a_newcomer_from_another_camera(descriptor, enrolled):
    newcomer = l2_normalise(np.random.default_rng(0).normal(size=(1, descriptor.embedding_size))).astype(np.float16)
    matcher = build_matcher(enrolled, descriptor).with_changes({99: newcomer})
    candidate = matcher.search_candidates(newcomer[0])[0]
    assert candidate.z_score == pytest.approx(descriptor.calibration.compute_z_score(candidate.score), abs=0.3)


def test_the_bar_falls_only_for_people_whose_scores_retraining_has_lowered(descriptor):
    random = np.random.default_rng(0)
    camera, *faces = l2_normalise(random.normal(size=(2025, 1, descriptor.embedding_size)).astype(np.float32))
    people = {person: l2_normalise(face + 0.4 * camera) for person, face in enumerate(faces)}
    fitted = {person: people[person] for person in range(16)} | {-1: faces[-1]}
    matcher = build_matcher(fitted, descriptor).with_changes({person: people[person] for person in range(16, 24)})
    lowered = {template.person_id: template.score_attenuation for template in matcher.gallery_index.templates}
    assert lowered[0] > lowered[-1] > 0.4 and max(lowered[newcomer] for newcomer in range(16, 24)) < 0.15
    assert sum(matcher.identify_embedding(people[stranger][0]) != NO_MATCH for stranger in range(24, 2023)) <= 10


def test_damping_that_everybody_shares_does_not_lower_the_bar(descriptor):
    random = np.random.default_rng(0)
    embeddings = l2_normalise(random.normal(size=(151, 10, descriptor.embedding_size)).astype(np.float32))
    matcher = build_matcher(dict(enumerate(embeddings[:150])), descriptor).with_changes({150: embeddings[150]})
    lengths = np.linalg.norm(
        matcher.whitening.whiten(l2_normalise(random.normal(size=(200, descriptor.embedding_size)))), axis=1
    )
    assert lengths.mean() == pytest.approx(matcher.whitening.rms_gain, abs=0.01) and lengths.mean() < 0.7
    assert matcher.gallery_index.templates[-1].score_attenuation == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("people", [1, 2, 5])
def test_a_small_gallery_has_a_larger_ones_bar_while_its_camera_is_still_in_the_scores(descriptor, people):
    faces = np.eye(MIN_UNADAPTED_GALLERY_SIZE, descriptor.embedding_size, dtype=np.float32)[:, None]
    small, large = (
        build_matcher(dict(enumerate(each)), descriptor, retrained=False) for each in (faces[:people], faces)
    )
    assert small.median_score_threshold == pytest.approx(large.median_score_threshold)
    assert small.without_small_gallery_penalty.median_score_threshold < small.median_score_threshold - 0.02


def test_it_takes_several_people_at_a_camera_to_lower_that_bar(descriptor):
    camera, *faces = np.eye(6, descriptor.embedding_size, dtype=np.float32)[:, None]
    matchers = (
        build_matcher({p: l2_normalise(faces[p] + camera) for p in range(size)}, descriptor) for size in (2, 3, 4)
    )
    two, three, four = (
        each.median_score_threshold - each.without_small_gallery_penalty.median_score_threshold for each in matchers
    )
    assert two > three > four == 0


def test_the_reported_threshold_is_the_score_that_a_name_needs(descriptor, embeddings, enrolled):
    matcher = build_matcher(enrolled, descriptor)
    candidates = [
        candidate
        for each in embeddings.values()
        for embedding in each
        for candidate in matcher.search_candidates(embedding)
    ]
    over = np.array([each.z_score - matcher.z_threshold for each in candidates]) * descriptor.calibration.impostor_std
    needed = np.tanh(np.arctanh([each.score for each in candidates]) - over)
    assert matcher.median_score_threshold == pytest.approx(np.median(needed), abs=0.01)


def test_a_gallery_of_lookalike_families_raises_the_threshold_and_one_duplicate_does_not(descriptor, enrolled):
    random = np.random.default_rng(0)
    families = l2_normalise(random.normal(size=(4, descriptor.embedding_size)))
    related = {
        p: l2_normalise(families[p % 4] + l2_normalise(random.normal(size=(1, descriptor.embedding_size))))
        for p in range(12)
    }
    assert adapt(descriptor, related).threshold_offset > 1
    assert adapt(descriptor, enrolled | {99: enrolled[0]}).threshold_offset < 0.5


def test_a_name_outlasts_a_weak_look_at_the_same_face_but_not_at_another(descriptor):
    enrolled, pose, other = np.eye(3, descriptor.embedding_size, dtype=np.float32)
    matcher = build_matcher({1: enrolled[None]}, descriptor, retrained=False).without_small_gallery_penalty
    just_short = descriptor.calibration.compute_score(matcher.z_threshold - 0.3)

    def named_after(rest):
        evidence = ScoreFusion()
        evidence.add_embedding(l2_normalise(enrolled + pose), 0.0, matcher)
        evidence.add_embedding(just_short * enrolled + (1 - just_short**2) ** 0.5 * rest, 0.1, matcher)
        return evidence.match.person_id

    assert named_after(pose) == 1 and named_after(other) is None


def test_a_large_gallery_is_damped_less_for_each_person(descriptor):
    embeddings = l2_normalise(
        np.random.default_rng(0).normal(size=(400, 1, descriptor.embedding_size)).astype(np.float32)
    )
    small, large = (adapt(descriptor, dict(enumerate(embeddings[:count]))) for count in (50, 400))
    assert np.linalg.norm(large.whiten(embeddings[0])) > 1.2 * np.linalg.norm(small.whiten(embeddings[0]))


def test_a_space_survives_storage_and_damage_is_noticed(descriptor, embeddings, enrolled):
    space = adapt(descriptor, enrolled)
    stored = space.to_bytes()
    assert np.array_equal(
        WhiteningTransform.from_bytes(stored).transform_embeddings(embeddings[0]),
        space.transform_embeddings(embeddings[0]),
    )
    for damaged in (b"", b"nonsense", stored[:-40], stored[:5000] + b"\xff" * 8 + stored[5008:]):
        with pytest.raises(ValueError):
            WhiteningTransform.from_bytes(damaged)
