import numpy as np

from recognition.vision.outliers import find_outliers


def test_somebody_elses_photo_is_an_outlier_and_a_persons_own_are_not(descriptor, embeddings):
    assert sum(find_outliers(descriptor, each).sum() for each in embeddings.values()) <= 1
    mixed = [np.vstack([embeddings[person][:6], embeddings[(person + 1) % 13][0]]) for person in embeddings]
    assert sum(find_outliers(descriptor, each)[-1] for each in mixed) >= 11


def test_a_whole_sitting_that_looks_different_is_no_outlier(descriptor, embeddings):
    assert not find_outliers(descriptor, np.vstack([embeddings[1], embeddings[2][:3]])).any()
