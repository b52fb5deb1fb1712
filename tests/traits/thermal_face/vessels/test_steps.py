import numpy as np
import pytest
from sklearn.cluster import KMeans

from edged.traits.contract import Features
from edged.traits.thermal_face.detection.head import head_radius
from edged.traits.thermal_face.vessels.matcher import (
    StablePointMatcher,
    angle_vectors,
    stability_levels,
)
from edged.traits.thermal_face.vessels.minutiae import (
    diffuse,
    drop_occluded,
    merge_close,
    segment_face,
    two_means_gap,
)


def scattered(seed, count=30):
    points = np.random.default_rng(seed).integers(10, 150, (count, 2))
    return points[np.lexsort(points.T)]


def test_skin_is_told_from_a_background_both_colder_and_hotter():
    radius = head_radius(128, (160, 200))
    background = np.where(np.arange(160) < 80, 20, 250)
    grey = np.where(radius < 1, 190, background) + np.random.default_rng(0).normal(
        0, 1.5, (200, 160)
    )
    found = segment_face(grey.clip(0, 255).astype(np.uint8), radius)
    assert (found != (radius < 1)).mean() < 0.01


def test_diffusion_smooths_noise_and_keeps_an_edge():
    step = np.where(np.arange(40) < 20, 100.0, 200.0)
    smooth = diffuse(step + np.random.default_rng(0).normal(0, 1.5, (40, 40)))
    assert (smooth - step).std() < 0.5


def test_the_two_means_gap_agrees_with_scikit_learn():
    rows = np.random.default_rng(0).normal(0, 10, (3, 60)) + np.repeat([0, 70], [45, 15])
    theirs = [np.ptp(KMeans(2, random_state=0).fit(row[:, None]).cluster_centers_) for row in rows]
    np.testing.assert_allclose(two_means_gap(rows), theirs)


@pytest.mark.parametrize(("levels", "kept"), [((195, 95), 0), ((210, 186), 1)])
def test_points_are_judged_as_in_the_papers_table(levels, kept):
    grey = np.tile(np.repeat(levels, 20), (40, 1))
    assert len(drop_occluded(np.array([[20, 20]]), grey)) == kept


def test_one_point_of_a_huddle_stays():
    points = np.array([[5, 5], [7, 6], [5, 8], [20, 20]])
    assert merge_close(points).tolist() == [[5, 5], [20, 20]]


def test_angles_point_at_every_other_point():
    vectors = angle_vectors(np.array([[0, 0], [5, 0], [0, 5]]))
    np.testing.assert_allclose(vectors, [[0, 90], [180, 135], [-90, -45]])


def test_a_point_that_does_not_recur_is_not_stable():
    points = scattered(0)
    levels = stability_levels(points, [np.delete(points, 12, axis=0)] * 3)
    assert levels[12] == 0
    assert levels.max() == 3


def test_a_gallery_of_one_still_tells_people_apart():
    matcher = StablePointMatcher()
    owner, again, stranger = (
        matcher.combine([Features({"points": points}, 1)])
        for points in (scattered(0), scattered(0) + 2, scattered(1))
    )
    model = matcher.fit([owner])
    same, other = model.compare(
        model.project(owner), [model.project(again), model.project(stranger)]
    )
    assert same > other + 0.5
