"""Simulates the peak pressures of one barefoot step on a mat of 5 mm cells, in kilopascals."""

import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

CELL_M = 0.005
ROWS, COLUMNS = 80, 48
_FOOT_PER_STATURE = 0.152
_LEAST_READING_KPA = 12

# A row is a pad of a right foot: in foot lengths, its place outward and forward, half width and
# half length; then its peak in kilopascals.
_PADS = np.array(
    [
        (0.00, 0.14, 0.095, 0.125, 260),  # heel
        (0.06, 0.35, 0.055, 0.130, 30),  # outer arch
        (0.09, 0.51, 0.060, 0.120, 40),
        (-0.09, 0.71, 0.065, 0.075, 120),  # metatarsal heads
        (-0.01, 0.72, 0.060, 0.075, 170),
        (0.06, 0.69, 0.060, 0.075, 130),
        (0.12, 0.64, 0.050, 0.075, 90),
        (-0.09, 0.91, 0.055, 0.065, 200),  # toes
        (0.01, 0.94, 0.028, 0.032, 80),
        (0.07, 0.91, 0.026, 0.030, 60),
        (0.12, 0.86, 0.024, 0.028, 45),
        (0.16, 0.80, 0.022, 0.028, 30),
    ]
)
# These are the spreads of a pad's place (foot lengths), size and peak (natural logarithms).
_BETWEEN_PEOPLE = np.array([0.013, 0.016, 0.13, 0.13, 0.40])
_BETWEEN_STEPS = np.array([0.003, 0.003, 0.04, 0.04, 0.18])
_HEEL_SAMENESS = 0.4  # the heel's size varies less than that of the other pads


def capture(person: SimulatedPerson, visit: int) -> Recording:
    random = person.during(visit, "foot_pressure")
    own = person.lifelong("foot_pressure")
    change = _BETWEEN_PEOPLE * own.normal(size=_PADS.shape).clip(-2.5, 2.5)
    change[0, 2:4] *= _HEEL_SAMENESS
    change += _BETWEEN_STEPS * random.normal(size=_PADS.shape)
    places = _PADS[:, :2] + change[:, :2]
    sizes = _PADS[:, 2:4] * np.exp(change[:, 2:4] + 0.03 * person.build)
    peaks_kpa = _PADS[:, 4] * np.exp(change[:, 4] + random.normal(0.05 * person.build, 0.1))

    foot_cells = person.stature_m * _FOOT_PER_STATURE * own.normal(1, 0.03) / CELL_M
    rows, columns = np.mgrid[:ROWS, :COLUMNS]
    right = columns - COLUMNS / 2 + random.uniform(-3, 3)
    up = ROWS / 2 - rows + random.uniform(-3, 3)
    on_foot = (right + 1j * up) * np.exp(1j * random.normal(0.1, 0.08)) / foot_cells + 0.5j
    across = (on_foot.real[..., np.newaxis] - places[:, 0]) / sizes[:, 0]
    along = (on_foot.imag[..., np.newaxis] - places[:, 1]) / sizes[:, 1]
    domes = np.maximum(1 - (across**2 + along**2) / 1.3, 0) ** 1.5
    pressure_kpa = domes @ peaks_kpa * random.normal(1, 0.05, (ROWS, COLUMNS))
    readings = np.where(pressure_kpa < _LEAST_READING_KPA, 0, pressure_kpa)
    return Recording(readings.astype(np.uint16)[np.newaxis])
