import cv2
import numpy as np
import pytest
from skimage import morphology

from edged.vision.thinning import branch_ends, crossing_numbers, prune, thin


def blobs(seed):
    noise = np.random.default_rng(seed).normal(size=(60, 75))
    return cv2.GaussianBlur(noise, (0, 0), 0.5 + seed) > 0


@pytest.mark.parametrize("seed", range(4))
def test_thinning_agrees_with_scikit_image(seed):
    np.testing.assert_array_equal(thin(blobs(seed)), morphology.thin(blobs(seed)))


def test_crossing_numbers_are_half_the_changes_around_a_pixel():
    skeleton = thin(blobs(0))
    framed = np.pad(skeleton, 1).astype(int)
    around = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
    ring = np.array([np.roll(framed, shift, (0, 1))[1:-1, 1:-1] for shift in around])
    changes = np.abs(ring - np.roll(ring, 1, axis=0)).sum(axis=0)
    np.testing.assert_array_equal(crossing_numbers(skeleton), skeleton * changes // 2)


def test_pruning_takes_spurs_and_loose_pieces_and_shortens_nothing_else():
    kept = np.zeros((30, 50), bool)
    kept[10, :] = kept[10:17, 30] = kept[25, 20:26] = True
    littered = kept.copy()
    littered[5:10, 15] = littered[25, 5:10] = littered[2, 2] = True
    np.testing.assert_array_equal(prune(littered, 5), thin(kept))


def test_lines_are_followed_round_corners_and_no_further_than_their_end():
    skeleton = np.zeros((20, 20), bool)
    skeleton[5, 2:9] = skeleton[5:19, 8] = True
    ends = branch_ends(skeleton, np.array([[5, 5]]), 8)[0]
    assert sorted(ends[:2].tolist()) == [[2, 5], [8, 10]]
    assert np.isnan(ends[2:]).all()


def test_an_empty_mask_stays_empty():
    assert not prune(thin(np.zeros((4, 4), bool)), 3).any()
