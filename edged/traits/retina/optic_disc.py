"""The optic disc: the bright spot on which the vessels converge."""

import functools

import cv2
import numpy as np
from scipy import fft

from edged.traits.retina.centrelines import Centrelines
from edged.traits.retina.field import SIZE_PX, Field
from edged.vision.arrays import Array

DISC_RADIUS_PX = 24  # in a 45° field

_CELL_PX = 4
_CELLS = SIZE_PX // _CELL_PX
_SPECTRUM = 150  # cells: the field and the reach of the flow, so that nothing wraps round
_MACULA_PX = 130  # from the disc
_MACULA_PULL = 0.4  # of the disc's push
_REACH_PX = 80  # farther from the disc, a vessel's direction says little of where the disc is
_BRIGHTNESS_FLOOR = 0.25  # log brightness; lets the vessels alone find a disc that is washed out


def find_optic_disc(field: Field, vessels: Centrelines) -> Array:
    """Its centre, as x and y."""
    likelihood = _convergence(vessels) * (_brightness(field) + _BRIGHTNESS_FLOOR)
    fine = cv2.resize(likelihood, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_CUBIC)
    return np.array(cv2.minMaxLoc(fine)[3], np.float32)


def _convergence(vessels: Centrelines) -> Array:
    """For each cell, how well the vessels follow the flow from a disc there, in either eye."""
    x, y = (vessels.xy.T / _CELL_PX).astype(int)
    directions = np.zeros((_SPECTRUM, _SPECTRUM), np.complex64)
    np.add.at(directions, (y, x), vessels.salience * np.exp(2j * vessels.angles))
    agreement = fft.ifft2(fft.fft2(directions) * _flow_spectra()).real
    best: Array = agreement[:, :_CELLS, :_CELLS].max(axis=0)
    return best


@functools.cache
def _flow_spectra() -> Array:
    """Vessels run like a flow out of the disc and round to the macula, on its left or its right."""
    steps = fft.fftfreq(_SPECTRUM) * _SPECTRUM * _CELL_PX
    places = steps + 1j * steps[:, np.newaxis]
    maculae = np.array([-_MACULA_PX, _MACULA_PX]).reshape(2, 1, 1)
    # The angle of 1/z* − k/(z − m)*, without the divisions.
    flow = places * np.abs(places - maculae) ** 2
    flow -= _MACULA_PULL * (places - maculae) * np.abs(places) ** 2
    weights = np.exp(-0.5 * (np.abs(places) / _REACH_PX) ** 2) * (places != 0)
    spectra: Array = fft.fft2(weights * np.exp(2j * np.angle(flow))).conj().astype(np.complex64)
    return spectra


def _brightness(field: Field) -> Array:
    shade = cv2.resize(field.shade, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    inside = field.inside[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX]
    spot, around = (
        _blur(shade * inside, scale) / (_blur(inside, scale) + 1e-3)
        for scale in (DISC_RADIUS_PX / 2, DISC_RADIUS_PX * 1.5)
    )
    brightness: Array = np.maximum(spot - around, 0) * inside
    return brightness


def _blur(cells: Array, scale_px: float) -> Array:
    return cv2.GaussianBlur(cells.astype(np.float32), (0, 0), scale_px / _CELL_PX)
