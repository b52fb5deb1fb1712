import base64
import io

import numpy as np
import pytest
from PIL import Image

from edged.console.pictures import picture
from edged.lane.pictures import planes_of
from edged.records.trait import Trait
from sensors.frame import Frame, Plane
from tests.rig.people import recording


def pixels(trait, *also):
    planes = planes_of(Frame(0, recording(trait, 1, 0)), [trait])
    url = picture(planes, [trait, *also])
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


@pytest.mark.parametrize("trait", Trait)
def test_every_trait_has_a_picture(trait):
    assert pixels(trait).std() > 1


def test_a_body_scan_is_shown_as_a_line_or_not_at_all():
    assert (recording("mmw_body", 1, 0).frames[0] > 0).mean() > 0.5
    for also in ([], [Trait.THERMAL_FACE]):
        assert 0 < pixels(Trait.MMW_BODY, *also).any(axis=2).mean() < 0.06
    noise = np.random.default_rng(0).integers(0, 255, (200, 100), np.uint8)
    assert picture({Plane.IMAGE: noise}, [Trait.MMW_BODY]) is None
