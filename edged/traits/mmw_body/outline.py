"""Describes the body's contour in the thesis's four ways."""

import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, Body
from edged.traits.mmw_body.contours import resample_outline, starting_near, trace_outline
from edged.vision.arrays import Array


def body_outline(body: Body) -> Array:
    """Returns the contour in the body frame, clockwise from the crown."""
    return starting_near(trace_outline(body.mask), np.array([MIDLINE, CROWN]))


def contour_coordinates(body: Body, count: int) -> Array:
    return centred(resample_outline(body_outline(body), count))


def centred(points: Array) -> Array:
    about: Array = points - points.mean(axis=0)
    return about


def true_to_size(lengths: Array, stature_px: float) -> Array:
    """Converts pixels of the body frame to those of the scan, since size tells people apart."""
    return lengths * (stature_px / STATURE)


def fourier_descriptors(contour: Array) -> Array:
    """Returns magnitudes in order of frequency. Without phases, rotation and start drop out."""
    spectrum = np.fft.fftshift(np.fft.fft(contour[:, 0] + 1j * contour[:, 1], norm="forward"))
    return np.abs(spectrum)[:, np.newaxis]
