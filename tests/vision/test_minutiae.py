import cv2
import numpy as np

from edged.vision.minutiae import drop_close, find_minutiae
from edged.vision.thinning import BIFURCATION, CROSSING, ENDING, branch_ends, thin


def star(*degrees):
    picture = np.zeros((81, 81), np.uint8)
    for angle in np.radians(degrees):
        tip = round(40 + 30 * np.cos(angle)), round(40 + 30 * np.sin(angle))
        cv2.line(picture, (40, 40), tip, 1)
    return thin(picture)


def test_a_fork_points_between_its_two_closest_lines():
    fork = find_minutiae(star(45, 135, -90), kinds=[BIFURCATION])
    assert fork.xy.tolist() == [[40, 40]]
    np.testing.assert_allclose(np.degrees(fork.angles), [90], atol=1)


def test_an_ending_points_along_its_line():
    endings = find_minutiae(star(45))
    assert endings.kinds.tolist() == [ENDING, ENDING]
    np.testing.assert_allclose(np.degrees(endings.angles), [45, -135], atol=1)


def test_a_crossing_has_four_lines():
    skeleton = star(0, 90, 180, 270)
    (ends,) = branch_ends(skeleton, find_minutiae(skeleton, kinds=[CROSSING]).xy, 10)
    assert sorted(ends.tolist()) == [[30, 40], [40, 30], [40, 50], [50, 40]]


def test_both_ends_of_a_break_are_dropped():
    skeleton = star(0)
    skeleton[:, 54:57] = False
    assert drop_close(find_minutiae(skeleton), 6).xy.tolist() == [[40, 40], [70, 40]]


def test_an_empty_skeleton_has_none():
    empty = np.zeros((9, 9), bool)
    assert len(drop_close(find_minutiae(empty), 5).inside(empty)) == 0
