import cv2
import numpy as np
import pytest

from edged.vision.point_match import Limits, match_points

SHARED = 25
LIMITS = Limits(distance=5.0, angle=0.3, rotation=0.6, scale=1.2)
CANDIDATES = np.array([[at, at + 1] for at in range(30)] + [[3, 3], [8, 8]])


def scene(degrees=20, scale=1.1):
    """Two sets of 60 points, whose first SHARED are the same ones, and the transform."""
    random = np.random.default_rng(0)
    probe, reference = random.uniform(0, [400, 400, 2 * np.pi], (2, 60, 3))
    matrix = cv2.getRotationMatrix2D((150, 250), -degrees, scale)
    moved = probe[:SHARED, :2] @ matrix[:, :2].T + matrix[:, 2]
    reference[:SHARED, :2] = moved + random.normal(0, 0.7, moved.shape)
    reference[:SHARED, 2] = probe[:SHARED, 2] + np.radians(degrees)
    return probe, reference, matrix


def right_pairs(match):
    return sum(ours == theirs < SHARED for ours, theirs in match.pairs)


@pytest.mark.parametrize("columns", [2, 3], ids=["without angles", "with angles"])
def test_two_right_candidates_among_wrong_ones_find_a_partial_overlap(columns):
    probe, reference, matrix = scene()
    match = match_points(probe[:, :columns], reference[:, :columns], LIMITS, CANDIDATES)
    assert right_pairs(match) == SHARED
    np.testing.assert_allclose(match.matrix[:, :2], matrix[:, :2], atol=0.005)
    gaps = match.move(probe[match.pairs[:, 0]]) - reference[match.pairs[:, 1], :2]
    np.testing.assert_allclose(match.errors, np.linalg.norm(gaps, axis=1), atol=1e-6)


@pytest.mark.parametrize("change", [{"degrees": 60}, {"scale": 1.5}], ids=str)
def test_a_transform_beyond_the_limits_is_not_found(change):
    probe, reference, _ = scene(**change)
    assert right_pairs(match_points(probe, reference, LIMITS, CANDIDATES)) < 3


def test_a_rigid_match_keeps_the_scale_at_any_rotation():
    probe, reference, _ = scene(degrees=170, scale=1.005)
    match = match_points(probe, reference, Limits(5.0, angle=0.3), CANDIDATES)
    assert right_pairs(match) == SHARED
    assert np.linalg.det(match.matrix[:, :2]) == pytest.approx(1)


def test_points_with_opposed_angles_are_not_paired():
    probe, reference, _ = scene()
    reference[10:15, 2] += np.pi
    assert right_pairs(match_points(probe, reference, LIMITS, CANDIDATES)) == SHARED - 5


def test_no_point_is_paired_twice():
    probe, reference, _ = scene()
    match = match_points(np.tile(probe, (2, 1)), np.tile(reference, (2, 1)), LIMITS, CANDIDATES)
    assert len(set(match.pairs[:, 0])) == len(set(match.pairs[:, 1])) == len(match.pairs) > 0


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_points_give_no_pairs(count):
    probe, reference, _ = scene()
    candidates = np.zeros((count, 2), int)
    assert len(match_points(probe[:count], reference, LIMITS, candidates).pairs) == 0
    assert len(match_points(probe, reference[:count], LIMITS, candidates).pairs) == 0
