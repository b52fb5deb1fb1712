import math

import numpy as np
import pytest

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, find_body
from edged.traits.mmw_body.outline import (
    body_outline,
    find_landmarks,
    fourier_descriptors,
    posed_outline,
    resample_outline,
    shape_contexts,
    starting_near,
    trace_outline,
)
from sensors.simulated.mmw_body import passive_scan
from sensors.simulated.person import SimulatedPerson

POINTS = np.random.default_rng(0).normal(size=(40, 2))


def test_shape_contexts_equal_a_plain_count():
    mean = np.mean([math.dist(point, other) for point in POINTS for other in POINTS])
    expected = np.zeros((len(POINTS), 5, 12))
    for at, point in enumerate(POINTS):
        for dx, dy in np.delete(POINTS, at, axis=0) - point:
            ring = min(max(math.ceil(math.log2(math.hypot(dx, dy) / mean)) + 3, 0), 4)
            expected[at, ring, int(math.degrees(math.atan2(dy, dx)) % 360 // 30)] += 1 / 39
    np.testing.assert_allclose(shape_contexts(POINTS), expected.reshape(-1, 60))


def test_fourier_descriptors_ignore_rotation_and_start_but_keep_size():
    turned = np.roll(POINTS, 7, axis=0) @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    np.testing.assert_allclose(fourier_descriptors(2 * turned), 2 * fourier_descriptors(POINTS))


@pytest.mark.parametrize(
    ("arms_raised", "hand", "underarm"),
    [(False, (0.33, 0.57), (0.09, 0.29)), (True, (0.24, -0.14), (0.10, 0.24))],
)
def test_landmarks_lie_on_their_parts_of_the_body(arms_raised, hand, underarm):
    body = find_body(passive_scan(SimulatedPerson(1, True, 1.7, 0), 0, arms_raised))
    outline = body_outline(body)
    found = (outline[find_landmarks(outline)] - (MIDLINE, CROWN)) / STATURE
    side = np.array([(0.03, 0.13), hand, underarm, (0.08, 0.36), (0.11, 0.51), (0.09, 1)])
    expected = np.vstack([(0, 0), side, (0, 0.55), side[::-1] * (-1, 1)])
    np.testing.assert_allclose(found, expected, atol=0.05)


@pytest.mark.parametrize("arms_raised", [False, True])
def test_posing_brings_the_hands_and_feet_of_several_visits_together(arms_raised):
    person = SimulatedPerson(1, True, 1.7, 0)
    bodies = [find_body(passive_scan(person, visit, arms_raised)) for visit in range(6)]
    seen, posed = [], []
    for body in bodies:
        outline, landmarks = posed_outline(body)
        tips = landmarks[[2, 6, 8, 12]]
        seen.append(body_outline(body)[tips])
        posed.append(outline[tips])
    assert np.var(posed, axis=0).sum() < 0.5 * np.var(seen, axis=0).sum()


def test_the_largest_region_is_traced_clockwise_from_the_chosen_start():
    mask = np.zeros((30, 30), bool)
    mask[5:16, 10:21] = mask[25:28, 2:5] = True
    outline = starting_near(trace_outline(mask), np.array([0, 0]))
    corners = [(10, 5), (20, 5), (20, 15), (10, 15)]
    np.testing.assert_allclose(resample_outline(outline, 4), corners)


def test_resampling_takes_equal_steps_along_uneven_sides():
    outline = np.array([(0, 0), (1, 0), (3, 0), (3, 1), (0, 1)], float)
    expected = [(0, 0), (2, 0), (3, 1), (1, 1)]
    np.testing.assert_allclose(resample_outline(outline, 4), expected)


def test_an_empty_mask_has_no_outline():
    assert trace_outline(np.zeros((5, 5), bool)).shape == (0, 2)
