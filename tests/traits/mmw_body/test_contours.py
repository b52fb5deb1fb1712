import numpy as np

from edged.traits.mmw_body.contours import resample_outline, starting_near, trace_outline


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
