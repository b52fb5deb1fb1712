import numpy as np
import pytest

from edged.lane.settings import ViewSettings
from edged.lane.sighting import pack_sighting, unpack_sighting
from edged.lane.watcher import Watcher
from edged.records.trait import Trait
from sensors.frame import LiveFrame, Plane

RANDOM = np.random.default_rng(0)
IMAGES = [
    np.zeros((1, 1), np.uint8),
    RANDOM.integers(0, 256, (3, 700, 3), np.uint8),
    RANDOM.integers(0, 65536, (90, 70), np.uint16),
    np.full((40, 40), np.nan, np.float32),
    np.pad(np.full((30, 20), np.inf, np.float32), 15),
    np.pad(np.full((30, 20), 200, np.uint8), 15),
]
DEPTHS = [
    np.zeros((1, 1), np.uint16),
    np.full((48, 64), 65535, np.uint16),
    np.full((48, 64), 1, np.uint16),
    RANDOM.integers(0, 5000, (97, 333), np.uint16),
]
BODIES = [np.full((2, 20, 3), value, np.float32) for value in (np.nan, np.inf, 0)]


@pytest.mark.parametrize("trait", list(Trait))
@pytest.mark.parametrize(
    ("plane", "pictures"), [(Plane.IMAGE, IMAGES), (Plane.DEPTH, DEPTHS), (Plane.BODIES, BODIES)]
)
def test_odd_frames_and_changes_of_size_stop_no_watcher(trait, plane, pictures):
    watcher = Watcher([trait], ViewSettings())
    for at, picture in enumerate(each for each in pictures * 2 for _ in range(3)):
        sighting = watcher.see(LiveFrame(at / 3, {plane: picture}))
        assert unpack_sighting(pack_sighting(sighting)).captured_s == at / 3
