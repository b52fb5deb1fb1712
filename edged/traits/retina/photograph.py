"""The first look at a photograph, which both methods share: is it a retina, and a good one?"""

from dataclasses import dataclass

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Arrays, Features
from edged.traits.retina.centrelines import Centrelines, find_centrelines
from edged.traits.retina.field import Field, find_field
from edged.traits.retina.optic_disc import DISC_RADIUS_PX, find_optic_disc
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, with_lines

ADVICE = "few vessels are visible; focus, dim the room so that the pupil widens, and clean the lens"

_VESSEL_LENGTH_PX = 20
_FAINT_SALIENCE = 3  # few lines of sensor noise reach it
_CLEAR_SALIENCE = 4  # few lines of any blotchy texture reach it
_LEAST_FAINT_POINTS = 50
_AMPLE_CLEAR_POINTS = 350  # a sharp, evenly lit photograph has more
_ADVISED_UNDER = 0.5


@dataclass(frozen=True)
class Photograph:
    field: Field
    vessels: Centrelines
    disc_xy: Array
    quality: float

    def features(self, arrays: Arrays) -> Features:
        return Features(arrays, self.quality, ADVICE if self.quality < _ADVISED_UNDER else "")


def examine(sample: Sample, trace: Trace) -> Photograph:
    field = find_field(sample.image)
    vessels = find_centrelines(field)
    salience = vessels.salience[vessels.lengths_px >= _VESSEL_LENGTH_PX]
    if np.count_nonzero(salience > _FAINT_SALIENCE) < _LEAST_FAINT_POINTS:
        raise Unusable(ADVICE)
    disc_xy = find_optic_disc(field, vessels)
    trace.picture("Field and optic disc", lambda: _with_disc(field, disc_xy))
    clear = int(np.count_nonzero(salience > _CLEAR_SALIENCE))
    return Photograph(field, vessels, disc_xy, min(1.0, clear / _AMPLE_CLEAR_POINTS))


def _with_disc(field: Field, disc_xy: Array) -> Array:
    turn = np.linspace(0, 2 * np.pi)
    rim = disc_xy + DISC_RADIUS_PX * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    return with_lines(field.picture(), [rim], BLUE)
