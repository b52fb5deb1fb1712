"""Times the few looks, each a comparison with the gallery, that one attempt is allowed."""

import math
from collections import Counter
from collections.abc import Set

from edged.lane.evidence import SensorTrait
from edged.lane.settings import LaneSettings
from edged.records.verdict import Verdict

_GATHER_S = 0.5  # how long the first look waits for the other sensors
_BETWEEN_LOOKS_S = 0.7  # sooner, a new sample says much the same
_AWAITING_TRAIT_S = 2.0  # between looks, while a trait that is still missing may yet come
_CAPTURE_S = 1.5


class LookSchedule:
    """Leads to one decision. A passage gets a second only for a card or a new whole sample."""

    def __init__(self, settings: LaneSettings, began_s: float) -> None:
        self.claim: str | None = None
        self.verdict: Verdict | None = None  # of the last look under this claim
        self.has_failed_look = False  # one that was scored and named nobody
        self._settings = settings
        self._began_s = began_s
        self._first_sample_s = math.inf
        self._looked_s = -math.inf
        self._looked_at: Set[SensorTrait] = set()
        # Showing a card again, or another in turn, wins no more looks.
        self._looks: Counter[str | None] = Counter()

    @property
    def looks_left(self) -> int:
        return self._settings.looks - self._looks[self.claim]

    @property
    def has_looked(self) -> bool:
        return bool(self._looks)

    def change_claim(self, claim: str | None, now_s: float) -> None:
        if claim not in self._looks:
            self._began_s, self._first_sample_s = now_s, math.inf
        self.claim, self.verdict, self._looked_s = claim, None, -math.inf

    def note_samples(self, now_s: float) -> None:
        self._first_sample_s = min(self._first_sample_s, now_s)

    def is_overdue(self, now_s: float) -> bool:
        """Returns whether time is up. Someone who has shown nothing usable gets twice as long."""
        span_s = self._settings.decide_seconds
        return now_s >= min(self._first_sample_s, self._began_s + span_s) + span_s

    def is_look_due(self, now_s: float, held: Set[SensorTrait], expected: Set[SensorTrait]) -> bool:
        """Returns whether to look now. The last look is kept until nothing more is expected."""
        is_complete = held >= expected
        if self.looks_left == 1 and not is_complete:
            return False
        if self.verdict is None:
            has_each_sensor = {sensor for sensor, _ in held} >= {sensor for sensor, _ in expected}
            return has_each_sensor or now_s - self._first_sample_s >= _GATHER_S
        if held - self._looked_at:
            return True
        return now_s - self._looked_s >= (_BETWEEN_LOOKS_S if is_complete else _AWAITING_TRAIT_S)

    def has_gathered(
        self, now_s: float, held: Set[SensorTrait], expected: Set[SensorTrait]
    ) -> bool:
        """Returns whether an enrolment has every trait, and has left time for better samples."""
        return held >= expected and now_s - self._first_sample_s >= _CAPTURE_S

    def note_look(self, now_s: float, held: Set[SensorTrait], verdict: Verdict) -> None:
        self._looks[self.claim] += 1
        self.has_failed_look |= bool(verdict.scores) and verdict.person is None
        self.verdict, self._looked_s, self._looked_at = verdict, now_s, set(held)
