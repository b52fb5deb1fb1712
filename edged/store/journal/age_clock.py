"""The clock that journal entries age by. It never runs back, and a wrong date moves it one step.

Time spent running counts in full. Time spent switched off is known only from the wall clock,
which may be wrong, so it counts up to a limit. Every error keeps entries longer, but for that step.
"""

import time
from typing import NamedTuple

LONGEST_STEP_S = 7 * 24 * 3600
LONGEST_STEP_SHARE = 0.1  # of the age at which entries expire


class Reading(NamedTuple):
    clock_s: float
    wall_s: float  # the latest that the wall clock has ever shown, so that no step counts twice


class AgeClock:
    def __init__(self, max_age_s: float) -> None:
        self._longest_step_s = min(LONGEST_STEP_S, LONGEST_STEP_SHARE * max_age_s)
        self._stored_s = _running_s()

    def read(self, stored: Reading) -> Reading:
        wall_s = time.time()
        step_s = min(wall_s - stored.wall_s, self._longest_step_s)
        passed_s = max(_running_s() - self._stored_s, step_s)
        return Reading(stored.clock_s + passed_s, max(stored.wall_s, wall_s))

    def on_stored(self) -> None:
        """Notes that a reading which was just made has replaced the stored one."""
        self._stored_s = _running_s()


def _running_s() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)
