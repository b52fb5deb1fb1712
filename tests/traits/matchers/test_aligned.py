import cv2
import numpy as np
import pytest

from edged.traits.matchers.aligned import AlignedMatcher
from edged.traits.matchers.centred import CentredMatcher, centred_features
from edged.vision.arrays import unit_length

SHAPE = (40, 24)


def picture(seed):
    spots = np.pad(np.random.default_rng(seed).normal(size=(28, 12)), 6)
    return cv2.GaussianBlur(spots, (0, 0), 1.5)


def score(matcher, probe):
    def template(image):
        rows = unit_length(image.reshape(1, -1))
        return matcher.combine([centred_features(rows, 1.0, "", sides=[0])])

    model = matcher.fit([template(picture(seed)) for seed in range(5)])
    return model.compare(model.project(template(probe)), [model.project(template(picture(0)))])[0]


@pytest.mark.parametrize(("degrees", "zoom", "shift"), [(0, 1, 0.8), (5, 1, 0), (0, 1.08, 0)])
def test_a_small_move_is_undone(degrees, zoom, shift):
    move = cv2.getRotationMatrix2D((11.5, 19.5), degrees, zoom) + np.array([0, 0, shift])
    moved = cv2.warpAffine(picture(0), move, SHAPE[::-1], flags=cv2.INTER_CUBIC)
    aligned = score(AlignedMatcher(1.0, 1.0, SHAPE), moved)
    assert aligned > score(CentredMatcher(1.0, 1.0), moved) + np.log(2)
