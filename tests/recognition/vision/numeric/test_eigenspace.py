"""Equation numbers are Cendrillon and Lovell's. Sections are those of Au, Legare and Shaikh."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import mahalanobis
from sklearn.decomposition import PCA

from recognition.vision.descriptors.gradients.imputation import impute_occluded_cells
from recognition.vision.detection.face_classifier import SubspaceDistanceModel, compute_distance_terms
from recognition.vision.numeric.eigenspace import fit_eigenspace
from recognition.vision.numeric.quantisation import QuantisedMatrix


@pytest.fixture(params=[4, 12], ids=["fewer photos than pixels", "more photos than pixels"])
def faces(request, photos):
    return np.array([photo[:: request.param, :: request.param].ravel() for each in photos for photo in each], float)


def test_agrees_with_scikit_learn(faces):
    ours, theirs = fit_eigenspace(faces, 20), PCA(20, svd_solver="full").fit(faces)
    assert_allclose(ours.components, theirs.components_, atol=1e-7)
    assert_allclose(ours.variances * len(faces) / (len(faces) - 1), theirs.explained_variance_)
    assert_allclose(ours.project(faces), theirs.transform(faces), atol=1e-4)


def test_equations_1_and_5_to_8_components_are_eigenvectors_of_the_covariance(faces):
    space, covariance = fit_eigenspace(faces, 20), np.cov(faces.T, bias=True)
    assert_allclose(covariance @ space.components.T, space.components.T * space.variances, atol=1e-6)
    assert_allclose(np.diag(space.components @ covariance @ space.components.T), space.variances)


def test_equation_2_components_are_orthonormal(faces):
    components = fit_eigenspace(faces, 20).components
    assert_allclose(components @ components.T, np.eye(20), atol=1e-9)


def test_equations_3_and_4_the_mean_face_is_the_origin(faces):
    space = fit_eigenspace(faces, 20)
    assert_allclose(space.mean, faces.sum(axis=0) / len(faces))
    assert_allclose(space.project(faces).mean(axis=0), 0, atol=1e-8)


def test_equation_9_an_eigenvalue_is_the_variance_along_its_eigenface(faces):
    space = fit_eigenspace(faces, 20)
    assert_allclose(space.project(faces).var(axis=0), space.variances)


def test_section_2_1_the_variance_ratio_picks_the_fewest_eigenfaces_that_pass_it(faces):
    kept, total = fit_eigenspace(faces, 1000, variance_ratio=0.9).variances, faces.var(axis=0).sum()
    assert kept[:-1].sum() / total <= 0.9 < kept.sum() / total


def test_section_2_2_distance_between_weights_approaches_that_between_pictures(faces):
    distances = [np.linalg.norm(np.subtract(*fit_eigenspace(faces, n).project(faces[[0, 50]]))) for n in (6, 36, 1000)]
    assert distances == sorted(distances)
    assert distances[-1] == pytest.approx(np.linalg.norm(faces[0] - faces[50]))


def test_the_residual_is_what_the_dropped_eigenfaces_held(faces):
    assert fit_eigenspace(faces, 20).compute_residual(faces).mean() == pytest.approx(
        fit_eigenspace(faces, 1000).variances[20:].sum()
    )


def test_whitened_weights_measure_mahalanobis_distance(faces):
    space = fit_eigenspace(faces, 20)
    weights, whitened = space.project(faces), space.whiten(faces)
    expected = mahalanobis(weights[0], weights[50], np.linalg.inv(np.cov(weights.T, bias=True)))
    assert np.linalg.norm(whitened[0] - whitened[50]) == pytest.approx(expected)


def test_the_face_test_is_the_weighted_distance_from_both_spaces(faces):
    spaces = [fit_eigenspace(faces, 8), fit_eigenspace(faces[:, ::-1].copy(), 5)]
    terms = np.hstack([faces, compute_distance_terms(faces, spaces)])
    weights = np.random.default_rng(0).normal(size=terms.shape[1])
    distances, axes = (
        SubspaceDistanceModel.from_weights(spaces, weights, bias=3.0),
        np.vstack([each.components for each in spaces]),
    )
    assert_allclose([distances.compute_log_odds(face, axes @ face) for face in faces], terms @ weights + 3, rtol=1e-6)


@pytest.mark.parametrize("rows", [1, 3, 4, 9])
def test_a_matrix_of_bytes_multiplies_as_its_floats_do(rows):
    random = np.random.default_rng(0)
    matrix = random.standard_normal((rows, 300), np.float32) * np.geomspace(0.01, 100, rows, dtype=np.float32)[:, None]
    vectors = random.standard_normal((5, 300), np.float32)
    held, allowed = QuantisedMatrix.from_floats(matrix), 0.03 * np.linalg.norm(matrix, axis=1)
    assert (abs(held.dot(vectors) - vectors @ matrix.T) < allowed).all()
    assert (abs(held.dot(vectors[0]) - matrix @ vectors[0]) < allowed).all()


def test_hidden_cells_are_filled_in_from_the_rest_and_the_rest_is_kept():
    random = np.random.default_rng(0)
    faces = random.normal(size=(400, 3)) @ random.normal(size=(3, 200)) + random.normal(0, 0.05, (400, 200))
    imputation_pca, whole, hidden = fit_eigenspace(faces[1:], 10), faces[0].reshape(2, 10, 10), np.zeros((10, 10))
    hidden[:4, :5] = 1
    filled = impute_occluded_cells(whole * (1 - hidden), hidden, imputation_pca).reshape(whole.shape)
    assert np.linalg.norm(filled - whole) < 0.15 * np.linalg.norm(whole * hidden)
    assert np.array_equal(filled[:, 4:], whole[:, 4:])
