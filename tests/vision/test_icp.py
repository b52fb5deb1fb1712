import numpy as np
from scipy.spatial.transform import Rotation

from edged.vision.icp import align, moved
from edged.vision.relief import directions, heights_above, local_means

CELLS = 64
RAYS = directions(CELLS)
RELIEF = 100 + 6 * np.sin(5 * RAYS[..., 0]) * np.cos(4 * RAYS[..., 1]) + 20 * RAYS[..., 1] ** 2
MIDDLE = RAYS[..., 2] < -0.6
POINTS = (RAYS * RELIEF[..., np.newaxis])[MIDDLE]
TURN = Rotation.from_euler("xyz", (5, -7, 4), degrees=True).as_matrix()
DISPLACED = moved(POINTS, np.column_stack([TURN, (3, -2, 4)]))


def aligned(points):
    pose = np.eye(3, 4)
    align(points, np.ones(len(points), np.float32), RELIEF, pose, np.geomspace(10, 1, 10))
    return pose


def test_a_known_motion_is_undone_by_a_rigid_one():
    pose = aligned(DISPLACED)
    np.testing.assert_allclose(moved(DISPLACED, pose), POINTS, atol=0.05)
    np.testing.assert_allclose(pose[:, :3] @ pose[:, :3].T, np.eye(3), atol=1e-9)


def test_an_occluded_fifth_does_not_drag_the_rest():
    points = DISPLACED.copy()
    points[: len(points) // 5] *= 1.2
    np.testing.assert_allclose(moved(DISPLACED, aligned(points)), POINTS, atol=0.2)


def test_points_that_miss_the_surface_leave_the_pose_alone():
    astray = np.array([(0, 0, 50), (0, 0, 0), (np.nan, 1, -1), (1e9, 0, -1)], np.float32)
    np.testing.assert_array_equal(aligned(astray), np.eye(3, 4))


def test_height_is_measured_along_a_points_own_direction():
    np.testing.assert_allclose(heights_above(RELIEF, POINTS + 3 * RAYS[MIDDLE]), 3, atol=1e-3)


def test_a_surfaces_points_make_its_map_again():
    means, _ = local_means(POINTS, np.linalg.norm(POINTS, axis=1), CELLS, blur_cells=0.3)
    np.testing.assert_allclose(means[MIDDLE], RELIEF[MIDDLE], atol=0.05)
    assert np.isnan(means[0, 0])
