import numpy as np

from edged.vision.wavelets import fuse_images

FIRST, SECOND = np.random.default_rng(0).random((2, 32, 24))


def test_an_image_fused_with_itself_is_unchanged():
    np.testing.assert_allclose(fuse_images(FIRST, FIRST), FIRST, atol=1e-5)


def test_brightness_is_averaged_and_detail_kept_whole():
    checks = np.indices((32, 24)).sum(axis=0) % 2 - 0.5
    fused = fuse_images(2 + checks, np.full(checks.shape, 4.0))
    np.testing.assert_allclose(fused, 3 + checks, atol=1e-5)


def test_fusion_does_not_depend_on_position():
    shifted = fuse_images(np.roll(FIRST, 1, axis=0), np.roll(SECOND, 1, axis=0))
    np.testing.assert_allclose(shifted, np.roll(fuse_images(FIRST, SECOND), 1, axis=0), atol=1e-5)
