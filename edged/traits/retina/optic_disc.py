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
_SPECTRUM = 2 * _CELLS  # so that nothing wraps round
_MACULA_PX = 130  # from the disc
_MACULA_PULL = 0.4  # of the disc's push
_REACH_PX = 80  # vessels this near to the disc say exactly where it is
_ARCADES_PX = 200  # and these say roughly, even where it lies at the rim with half of them unseen
_ARCADES_WEIGHT = 0.5
_FOVEA_PX = 30  # has no vessels
_ROUGH_PX = 28  # how far the arcades may be out
_BRIGHTNESS_FLOOR = 0.2  # log brightness; lets the vessels alone find a disc that is washed out


def find_optic_disc(field: Field, vessels: Centrelines) -> Array:
    """Its centre, as x and y."""
    rough, exact = (
        cv2.resize(likelihood, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_CUBIC)
        for likelihood in _convergence(vessels) * (_brightness(field) + _BRIGHTNESS_FLOOR)
    )
    near = np.zeros(exact.shape, np.uint8)
    cv2.circle(near, cv2.minMaxLoc(rough)[3], _ROUGH_PX, (1,), cv2.FILLED)
    return np.array(cv2.minMaxLoc(exact, near)[3], np.float32)


def _convergence(vessels: Centrelines) -> Array:
    """For each cell, how well the vessels follow the flow from a disc there, in either eye.

    One map counts the arcades too, and the other only the vessels near by.
    """
    x, y = (vessels.xy.T / _CELL_PX).astype(int)
    directions = np.zeros((_SPECTRUM, _SPECTRUM), np.complex64)
    np.add.at(directions, (y, x), vessels.salience * np.exp(2j * vessels.angles))
    agreement = fft.ifft2(fft.fft2(directions) * _flow_spectra()).real
    best: Array = agreement[..., :_CELLS, :_CELLS].max(axis=1)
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
    near, far = (np.exp(-0.5 * (np.abs(places) / each) ** 2) for each in (_REACH_PX, _ARCADES_PX))
    arcades = _ARCADES_WEIGHT * far * (np.abs(places - maculae) > _FOVEA_PX)
    weights = np.array(np.broadcast_arrays(near + arcades, near)) * (places != 0)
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
