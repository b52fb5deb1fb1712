import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.feature import local_binary_pattern

from edged.traits.depth_face.textures import (
    UNIFORM_LBP_CODES,
    block_histograms,
    lbp,
    lpq,
    uniform_lbp,
)

IMAGE = np.random.default_rng(0).integers(0, 60_000, (40, 50), np.uint16)


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_lbp_agrees_with_scikit_image(radius):
    expected = local_binary_pattern(IMAGE, 8, radius)[radius:-radius, radius:-radius]
    np.testing.assert_array_equal(lbp(IMAGE, radius), expected)


def test_uniform_codes_group_patterns_as_scikit_image_does():
    theirs = local_binary_pattern(IMAGE, 8, 1, "nri_uniform")[1:-1, 1:-1].ravel()
    ours = uniform_lbp(IMAGE).ravel()
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))
    assert ours.max() == UNIFORM_LBP_CODES - 1


@pytest.mark.parametrize("coder", [lbp, lpq])
def test_a_level_patch_has_one_code_at_any_level(coder):
    assert len({int(code) for z in (0.1, 813.7) for code in coder(np.full((9, 9), z)).flat}) == 1


@pytest.mark.parametrize("window", [3, 5, 9])
def test_lpq_agrees_with_a_fourier_transform_of_each_window(window):
    windows = np.lib.stride_tricks.sliding_window_view(IMAGE, (window, window))
    spectra = np.fft.fft2(np.fft.ifftshift(windows, axes=(2, 3)))
    chosen = np.ascontiguousarray(spectra[..., [0, 1, 1, -1], [1, 0, 1, 1]]).view(float)
    expected = np.packbits(chosen > 1e-5, axis=-1, bitorder="little")[..., 0]
    np.testing.assert_array_equal(lpq(IMAGE, window), expected)


def test_lpq_survives_blur():
    changed = lpq(IMAGE, 9) ^ lpq(gaussian_filter(IMAGE.astype(float), 0.7), 9)
    assert np.unpackbits(changed).mean() < 0.15


def test_each_block_counts_its_own_unmasked_codes():
    codes = np.array([[0, 1, 2, 2], [0, 0, 2, 2], [1, 1, 0, 2], [1, 1, 0, 0]], np.uint8)
    histograms = block_histograms(codes, 3, (2, 2), mask=codes != 2)
    np.testing.assert_allclose(histograms, [[0.75, 0.25, 0], [0, 0, 0], [0, 1, 0], [1, 0, 0]])
