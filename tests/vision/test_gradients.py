import numpy as np
import pytest
from skimage.feature import hog

from edged.vision.gradients import gradient_histograms, normalised_blocks


def plain_histograms(image, cell, bins, turn, weights):
    padded = np.pad(image, 1, mode="reflect")
    cells = np.zeros((image.shape[0] // cell, image.shape[1] // cell, bins))
    for y, x in np.ndindex(cells.shape[0] * cell, cells.shape[1] * cell):
        across = padded[y + 1, x + 2] - padded[y + 1, x]
        down = padded[y + 2, x + 1] - padded[y, x + 1]
        gaps = np.abs(np.arctan2(down, across) % turn / turn * bins - np.arange(bins))
        shares = np.maximum(1 - np.minimum(gaps, bins - gaps), 0)
        cells[y // cell, x // cell] += weights[y, x] * np.hypot(across, down) * shares
    return cells


@pytest.mark.parametrize(("signed", "turn"), [(False, np.pi), (True, 2 * np.pi)])
def test_histograms_agree_with_a_plain_reference(signed, turn):
    image, weights = np.random.default_rng(0).random((2, 26, 19))
    np.testing.assert_allclose(
        gradient_histograms(image, 6, 8, signed=signed, weights=weights),
        plain_histograms(image, 6, 8, turn, weights),
        atol=0.01,
    )


def test_blocks_agree_with_scikit_image_where_no_pixel_is_shared_between_bins():
    stripes = np.tile(np.random.default_rng(1).random(32) * 255, (24, 1))
    theirs = hog(stripes, 9, (8, 8), (2, 2), feature_vector=False).reshape(2, 3, -1)
    np.testing.assert_allclose(
        normalised_blocks(gradient_histograms(stripes, 8)), theirs, atol=1e-4
    )


def test_a_missing_pixel_spoils_no_cell():
    image = np.random.default_rng(2).random((16, 16))
    image[3, 3] = np.nan
    cells = gradient_histograms(image, 8)
    assert np.isfinite(cells).all()
    assert cells[0, 0].sum() > 0
