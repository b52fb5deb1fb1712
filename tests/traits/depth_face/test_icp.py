import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from edged.traits.depth_face.icp import align
from edged.traits.depth_face.relief import (
    ALONG_X,
    HEIGHT,
    as_points,
    directions,
    local_means,
    surveyed,
)

CELLS = 64
RAYS = directions(CELLS)
RELIEF = 100 + 6 * np.sin(5 * RAYS[..., 0]) * np.cos(4 * RAYS[..., 1]) + 20 * RAYS[..., 1] ** 2
MIDDLE = RAYS[..., 2] < -0.6
POINTS = as_points((RAYS * RELIEF[..., np.newaxis])[MIDDLE])
TURN = Rotation.from_euler("xyz", (5, -7, 4), degrees=True).as_matrix()


def moved(points, pose):
    return (pose[:, :3] @ points + pose[:, 3:]).astype(np.float32)


DISPLACED = moved(POINTS, np.column_stack([TURN, (3, -2, 4)]))


def aligned(points):
    pose = np.eye(3, 4)
    align(points, np.ones(points.shape[1], np.float32), RELIEF, pose, np.geomspace(10, 1, 10))
    return pose


def test_a_known_motion_is_undone_by_a_rigid_one():
    pose = aligned(DISPLACED)
    np.testing.assert_allclose(moved(DISPLACED, pose), POINTS, atol=0.05)
    np.testing.assert_allclose(pose[:, :3] @ pose[:, :3].T, np.eye(3), atol=1e-9)


def test_an_occluded_fifth_does_not_drag_the_rest():
    points = DISPLACED.copy()
    points[:, : points.shape[1] // 5] *= 1.2
    np.testing.assert_allclose(moved(DISPLACED, aligned(points)), POINTS, atol=0.2)


def test_points_that_miss_the_surface_leave_the_pose_alone():
    astray = as_points(np.array([(0, 0, 50), (0, 0, 0), (np.nan, 1, -1), (1e9, 0, -1)]))
    np.testing.assert_array_equal(aligned(astray), np.eye(3, 4))


def test_heights_and_their_gradients_agree_with_scipys_interpolation():
    def heights(points):
        radii = np.linalg.norm(points, axis=0)
        places = (points[1::-1] / radii + 1) * (CELLS - 1) / 2
        return radii - map_coordinates(RELIEF.astype(float), places, order=1)

    points, found = DISPLACED.astype(float), surveyed(RELIEF, DISPLACED)
    slopes = [
        (heights(points + 1e-6 * axis[:, None]) - heights(points)) / 1e-6 for axis in np.eye(3)
    ]
    np.testing.assert_allclose(found[HEIGHT], heights(points), atol=1e-3)
    np.testing.assert_allclose(found[ALONG_X:], slopes, atol=0.02)


def test_a_surfaces_points_make_its_map_again():
    means, _ = local_means(
        surveyed(RELIEF, POINTS), np.linalg.norm(POINTS, axis=0), CELLS, blur_cells=0.3
    )
    np.testing.assert_allclose(means[MIDDLE], RELIEF[MIDDLE], atol=0.05)
    assert np.isnan(means[0, 0])
