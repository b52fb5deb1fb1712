import numpy as np
import pytest
from dtaidistance import dtw_ndim

from edged.vision.dtw import dtw_distances


def reference(probe, entries, band):
    return [dtw_ndim.distance_fast(probe, entry, window=band) for entry in entries]


@pytest.mark.parametrize("band", [None, 1, 2, 7, 500])
@pytest.mark.parametrize("dimensions", [1, 2, 3, 60])
def test_distances_equal_dtaidistance(dimensions, band):
    walks = np.random.default_rng(0).normal(size=(71, 40, dimensions)).cumsum(axis=1)
    distances = dtw_distances(walks[0], walks[1:], band)
    np.testing.assert_allclose(distances, reference(walks[0], walks[1:], band), rtol=1e-5)


@pytest.mark.parametrize("band", [None, 1, 3])
@pytest.mark.parametrize("length", [1, 5, 14])
def test_plain_vectors_of_unequal_lengths_equal_dtaidistance(length, band):
    random = np.random.default_rng(1)
    probe = random.uniform(0, 360, length)
    for count in range(1, 12):
        entries = random.uniform(0, 360, (8, count))
        expected = reference(probe[:, None], entries[:, :, None], band)
        np.testing.assert_allclose(dtw_distances(probe, entries, band), expected, rtol=1e-4)


def test_a_band_of_one_is_the_euclidean_distance():
    points = np.random.default_rng(2).normal(size=(5, 30, 2))
    expected = np.linalg.norm(points - points[0], axis=(1, 2))
    np.testing.assert_allclose(dtw_distances(points[0], points, 1), expected, rtol=1e-5)


def test_no_entries_give_no_distances():
    assert dtw_distances(np.ones(3), np.ones((0, 3))).shape == (0,)


@pytest.mark.parametrize(
    ("probe", "entries", "band", "cause"),
    [
        (np.ones((4, 2)), np.ones((1, 4, 3)), None, "dimensions"),
        (np.ones(4), np.ones((1, 0)), None, "empty"),
        (np.ones(4), np.ones((1, 4)), 0, "band"),
    ],
)
def test_mismatched_input_is_refused(probe, entries, band, cause):
    with pytest.raises(ValueError, match=cause):
        dtw_distances(probe, entries, band)
