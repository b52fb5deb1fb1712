"""The first look at a photograph, which both methods share: is it a retina, and a good one?"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Arrays, Features
from edged.traits.retina.centrelines import Centrelines, find_centrelines
from edged.traits.retina.field import Field, find_field, negative
from edged.traits.retina.optic_disc import DISC_RADIUS_PX, find_optic_disc
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, with_lines

ADVICE = (
    "few vessels are visible; focus, dim the room so that the pupil widens, clean the lens, "
    "and save the photograph with little compression"
)

_VESSEL_LENGTH_PX = 20
_FAINT_SALIENCE = 3  # few lines of sensor noise reach it
_CLEAR_SALIENCE = 4  # few lines of any blotchy texture reach it
_LEAST_FAINT_POINTS = 50
_AMPLE_CLEAR_POINTS = 350  # a sharp, evenly lit photograph has more
_ALONG_GRID = (0.15, 0.75)  # the most that vessels follow the grid, and what blocks alone give
_ADVISED_UNDER = 0.5
# The edges of vessels and a few glints are all that the wrong polarity shows. A picture is taken
# for a negative if its inverse has this many times its clear points, and so many more.
_NEGATIVE_GAIN = 1.3
_NEGATIVE_POINTS = 20


@dataclass(frozen=True)
class Photograph:
    field: Field
    vessels: Centrelines
    disc_xy: Array
    quality: float

    def features(self, arrays: Arrays) -> Features:
        return Features(arrays, self.quality, ADVICE if self.quality < _ADVISED_UNDER else "")


def examine(sample: Sample, trace: Trace) -> Photograph:
    field, vessels = _with_dark_vessels(sample.image)
    if _count(vessels, _FAINT_SALIENCE) < _LEAST_FAINT_POINTS:
        raise Unusable(ADVICE)
    disc_xy = find_optic_disc(field, vessels)
    trace.picture("Field and optic disc", lambda: _with_disc(field, disc_xy))
    quality = min(1.0, _count(vessels, _CLEAR_SALIENCE) / _AMPLE_CLEAR_POINTS)
    return Photograph(field, vessels, disc_xy, min(quality, off_grid(vessels.angles)))


def off_grid(angles: Array) -> float:
    """Returns the share of lines that are vessels, and not the edges of blocks or coarse pixels.

    Those run along the rows and columns, at the same places in everybody's photograph.
    """
    return float(np.interp(np.cos(4 * angles).mean(), _ALONG_GRID, (1, 0)))


def _with_dark_vessels(image: Array) -> tuple[Field, Centrelines]:
    """Of the image, or of its negative where that shows far more."""
    field = find_field(image)
    vessels = find_centrelines(field)
    clear = _count(vessels, _CLEAR_SALIENCE)
    if clear < _AMPLE_CLEAR_POINTS:
        with suppress(Unusable):
            inverse = find_field(negative(image))
            others = find_centrelines(inverse)
            if _count(others, _CLEAR_SALIENCE) > _NEGATIVE_GAIN * clear + _NEGATIVE_POINTS:
                return inverse, others
    return field, vessels


def _count(vessels: Centrelines, least_salience: float) -> int:
    """Of the points on lines long enough to be vessels."""
    is_long = vessels.lengths_px >= _VESSEL_LENGTH_PX
    return int(np.count_nonzero(is_long & (vessels.salience > least_salience)))


def _with_disc(field: Field, disc_xy: Array) -> Array:
    turn = np.linspace(0, 2 * np.pi)
    rim = disc_xy + DISC_RADIUS_PX * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    return with_lines(field.picture(), [rim], BLUE)
