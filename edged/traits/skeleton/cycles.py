"""Gait cycles, from the rise and fall of the gap between the ankles."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from edged.traits.skeleton.bones import ankle_gap
from edged.traits.skeleton.pictures import marked_curve
from edged.traits.skeleton.walk import Walk
from edged.traits.trace import Trace

_SMOOTHING_S = 0.06
_HALF_STEP_S = 0.25
_LEAST_RISE_M = 0.05  # of a step over the moment at which the feet pass
_CYCLE_S = (0.6, 2.0)  # outside this, a step was missed or counted twice


def gait_cycles(walk: Walk, trace: Trace) -> list[slice]:
    """From each heel strike to the next of the same foot; so neighbours overlap by a step."""
    gap = gaussian_filter1d(ankle_gap(walk.joints), _SMOOTHING_S * walk.frames_per_s)
    span = 2 * max(round(_HALF_STEP_S * walk.frames_per_s), 1) + 1
    widest = (gap == maximum_filter1d(gap, span)) & (
        gap > minimum_filter1d(gap, span) + _LEAST_RISE_M
    )
    strikes = np.flatnonzero(widest[1:-1]) + 1
    trace.picture("ankle gap and heel strikes", lambda: marked_curve(walk.times_s, gap, strikes))
    return [
        slice(start, end + 1)
        for start, end in zip(strikes, strikes[2:], strict=False)
        if _CYCLE_S[0] < walk.times_s[end] - walk.times_s[start] < _CYCLE_S[1]
    ]
