from functools import partial

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.vision.subspace import flda, pca, whitening


def people(count, each, dimensions):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(count), each)
    spreads = random.uniform(0.2, 2, dimensions)
    noise = random.normal(size=(len(labels), dimensions)) * spreads
    return random.normal(size=(count, dimensions))[labels] + noise, labels


@pytest.mark.parametrize("dimensions", [8, 100])
def test_pca_agrees_with_scikit_learn(dimensions):
    rows, labels = people(6, 5, dimensions)
    ours = pca(rows, labels, components=4).project(rows)
    np.testing.assert_allclose(np.abs(ours), np.abs(PCA(4).fit_transform(rows)), atol=1e-4)


def test_flda_finds_scikit_learns_discriminants():
    rows, labels = people(4, 30, 10)
    ours = flda(rows, labels, components=10, shrinkage=0).axes
    theirs = LinearDiscriminantAnalysis().fit(rows, labels).scalings_
    for at in range(3):
        assert subspace_angles(ours[:, [at]], theirs[:, [at]])[0] < 1e-3


@pytest.mark.parametrize("count", [5, 800])
def test_whitening_gives_the_mahalanobis_distance(count):
    rows, labels = people(count, 3, 20)
    residuals = rows - np.stack([rows[labels == label].mean(axis=0) for label in labels])
    covariance = residuals.T @ residuals / (2 * count) / 0.3 + np.eye(20)
    gap = rows[0] - rows[7]
    placed = whitening(rows, labels, floor=0.3).project(rows)
    expected = gap @ np.linalg.solve(covariance, gap)
    assert np.square(placed[0] - placed[7]).sum() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    "learn",
    [
        partial(pca, components=3),
        partial(flda, components=3, shrinkage=0.1),
        partial(whitening, floor=1),
    ],
)
def test_one_row_can_be_fitted(learn):
    matcher = VectorMatcher(learn)
    template = matcher.combine([vector_features(np.ones(10), quality=1)])
    model = matcher.fit([template])
    assert np.isfinite(model.compare(model.project(template), [model.project(template)])).all()
