import numpy as np

from edged.vision.min_hash import min_hashes


def shared(one, other):
    return len(np.intersect1d(min_hashes(one), min_hashes(other)))


def test_overlapping_crops_share_hashes_and_a_new_capture_shares_none():
    random = np.random.default_rng(0)
    scene = np.add.outer(np.arange(90), np.arange(90)) + 30_000
    first, second = ((scene + random.normal(0, 1, scene.shape)).astype(np.uint16) for _ in "ab")
    assert shared(first[:70, :70], first[12:, 9:].astype(np.float32)) >= 3
    assert shared(first, second) == 0
