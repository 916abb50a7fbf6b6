import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image
from sklearn.linear_model import LinearRegression, LogisticRegression

from recognition.model_building import head_model
from recognition.model_building.augmentation import augment_sample, augment_samples
from recognition.model_building.datasets import TrainingSample
from recognition.model_building.fit_perceptron import fit_classifier
from recognition.model_building.regression import fit_logistic, regress_on_eigenweights
from recognition.reference import MODEL_PATH, load_reference
from recognition.reference.npz_format import MODEL_FORMAT
from recognition.vision.alignment import SimilarityTransform
from recognition.vision.frames import Frame
from recognition.vision.location import find_faces
from tests.support.faces import load_astronaut, load_orl_people


@pytest.fixture(scope="module")
def example():
    frame = Frame.from_pixels(load_astronaut()[20:220, 120:330])
    return TrainingSample(frame.grey, find_faces(frame, load_reference().locator)[0].points, source=0, person=0)


def test_the_shipped_model_is_small_and_holds_no_pickle():
    assert MODEL_PATH.stat().st_size <= 12_000_000
    with np.load(MODEL_PATH, allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} <= set("fiU")


def test_logistic_fit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    positives, negatives = random.normal(0.5, 1, (3000, 6)), random.normal(0, 1, (4000, 6))
    theirs = LogisticRegression(alpha=2).fit(np.vstack([positives, negatives]), np.arange(7000) < 3000)
    weights, bias = fit_logistic(positives, negatives, penalty=2)
    assert np.allclose([*weights, bias], [*theirs.coef_[0], *theirs.intercept_], atol=0.005)


def test_regression_on_every_eigenweight_is_least_squares():
    samples, targets = np.hsplit(np.random.default_rng(0).normal(2, 1, (200, 9)), [6])
    matrix, bias = regress_on_eigenweights(samples, targets, count=6)
    assert np.allclose(samples @ matrix + bias, LinearRegression().fit(samples, targets).predict(samples))


def test_a_perceptron_learns_what_no_linear_map_can():
    random = np.random.default_rng(0)
    samples = random.normal(3, 1, (12_000, 6)).astype(np.float32)
    labels = (samples[:, :1] > 3) != (samples[:, 1:2] > 3)
    fitted = fit_classifier(samples[:10_000], labels[:10_000], [32, 16], epochs=20, random=random)
    odds = fitted(samples[10_000:])
    assert np.mean((odds > 0) == labels[10_000:]) > 0.95
    assert fitted(samples[-1]) == pytest.approx(odds[-1], abs=1e-3)


def test_landmarks_stay_on_the_features_however_a_photo_is_spoiled(example):
    random, errors = np.random.default_rng(0), []
    for _ in range(60):
        spoiled = augment_sample(example, random, occlusion_probability=0)
        transform = SimilarityTransform.fit(spoiled.points)
        points = (
            load_reference()
            .locator.landmark_regressor.refine_landmarks(Frame.from_pixels(spoiled.grey), transform)
            .points
        )
        errors.append(np.abs(points - spoiled.points).mean() / abs(transform.axis))
    assert np.quantile(errors, 0.9) < 0.07


def test_spoiled_copies_differ_from_each_other_and_not_between_runs(example):
    first, second = (
        [each.grey.tobytes() for each in augment_samples([example] * 30, np.random.default_rng(0), 0.5)]
        for _ in range(2)
    )
    assert first == second and len(set(first)) == 30


def test_turning_the_head_moves_the_nose_most(example):
    _, moved = head_model.rotate_head(example.grey.astype(np.float32), example.points, 0.3)
    assert (moved - example.points).real.argmax() == 2


def test_too_few_photos_are_refused_and_the_model_is_untouched(tmp_path, research_directory):
    (tmp_path / "faces/one").mkdir(parents=True)
    Image.fromarray(load_astronaut()).save(tmp_path / "faces/one/1.png")
    with pytest.raises(CommandError, match="at least 3,000 photos"):
        call_command(
            "build_reference",
            *("--faces", tmp_path / "faces", "--one-camera", tmp_path / "faces", "--clutter", tmp_path / "faces/one"),
            *(
                "--yunet",
                research_directory / "models/face_detection_yunet_2023mar.onnx",
                "--output",
                tmp_path / "new.npz",
            ),
        )
    assert not (tmp_path / "new.npz").exists()


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_model_built_from_a_third_of_the_data_finds_and_tells_apart_faces(tmp_path, research_directory):
    train = research_directory / "faces/train"
    for name, count in (("lfw", 1700), ("clutter", 200)):
        (tmp_path / name).mkdir()
        for entry in sorted((train / name).iterdir())[-count:]:
            (tmp_path / name / entry.name).symlink_to(entry)
    call_command(
        "build_reference",
        *("--faces", tmp_path / "lfw", "--one-camera", train / "fei", "--clutter", tmp_path / "clutter"),
        *("--yunet", research_directory / "models/face_detection_yunet_2023mar.onnx", "--output", tmp_path / "new.npz"),
    )
    built = MODEL_FORMAT.deserialise((tmp_path / "new.npz").read_bytes())
    frames = [[Frame.from_pixels(photo) for photo in photos[:2]] for photos in list(load_orl_people().values())[:20]]
    first, second = np.array(
        [[built.gradients.describe(frame, find_faces(frame, built.locator)[0]) for frame in pair] for pair in frames]
    ).swapaxes(0, 1)
    assert np.mean((first @ second.T).argmax(axis=1) == np.arange(20)) >= 0.9
    assert 0.2 < built.gradients.calibration.compute_score(3) < 0.5
