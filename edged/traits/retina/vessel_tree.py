"""The steps of the `default` method, and the look at a photograph that both methods start with."""

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.retina.centrelines import find_centrelines
from edged.traits.retina.field import find_field
from edged.traits.retina.optic_disc import find_optic_disc
from edged.traits.retina.tree_matcher import tree_arrays
from edged.traits.trace import Trace
from edged.vision.drawing import with_points

_VESSEL_LENGTH_PX = 30
_LEAST_VESSEL_POINTS = 5
_AMPLE_VESSEL_POINTS = 400
ADVICE = "few vessels are visible; focus, dim the room so that the pupil widens, and clean the lens"


def extract_tree(sample: Sample, trace: Trace) -> Features:
    field = find_field(sample.image)
    vessels = find_centrelines(field)
    sure = np.count_nonzero(vessels.lengths_px >= _VESSEL_LENGTH_PX)
    if sure < _LEAST_VESSEL_POINTS:
        raise Unusable(ADVICE)
    disc_xy = find_optic_disc(field, vessels)
    trace.picture("Vessels", lambda: with_points(field.shade, vessels.xy))
    quality = min(1.0, sure / _AMPLE_VESSEL_POINTS)
    return Features(tree_arrays(vessels, disc_xy), quality, ADVICE if quality < 0.5 else "")
