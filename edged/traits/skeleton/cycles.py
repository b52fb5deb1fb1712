"""Gait cycles, from the rise and fall of the gap between the ankles."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from edged.traits.skeleton import parameters as tuned
from edged.traits.skeleton.bones import ankle_gap
from edged.traits.skeleton.pictures import marked_curve
from edged.traits.skeleton.walk import Walk
from edged.traits.trace import Trace


def gait_cycles(walk: Walk, trace: Trace) -> list[slice]:
    """Returns the frames from each heel strike to the same foot's next; they overlap by a step."""
    gap = gaussian_filter1d(ankle_gap(walk.joints), tuned.SMOOTHING_S * walk.frames_per_s)
    span = 2 * max(round(tuned.HALF_STEP_S * walk.frames_per_s), 1) + 1
    widest = (gap == maximum_filter1d(gap, span)) & (
        gap > minimum_filter1d(gap, span) + tuned.LEAST_RISE_M
    )
    strikes = np.flatnonzero(widest[1:-1]) + 1
    trace.picture("ankle gap and heel strikes", lambda: marked_curve(walk.times_s, gap, strikes))
    return [
        slice(start, end + 1)
        for start, end in zip(strikes, strikes[2:], strict=False)
        if tuned.CYCLE_S[0] < walk.times_s[end] - walk.times_s[start] < tuned.CYCLE_S[1]
    ]
