"""How strangers and residents score under one method, in a gallery of one size."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from edged.recognition.calibration.cohort import levelled
from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.calibration.tail import Tail
from edged.recognition.calibration.trials import Trial
from edged.traits.catalog import Chosen
from edged.vision.arrays import Array

WEAK_SHARE = 0.02  # of residents' probes fall under `Norms.weak`
LIKE_A_STRANGER = 2.0  # a deviate that 98% of strangers stay under
_HIGH = 0.98  # the quantile at which two kinds of pair are set side by side


@dataclass(frozen=True)
class Norms:
    usual: float  # strangers' mean raw score
    median: float  # these four are the Tail of their levelled scores
    spread: float
    slope: float
    bend: float
    unsettled: float  # how much higher they may score between a roster change and the refit
    typical: float = 0.0  # the deviate of a resident's median probe
    weak: float = 0.0  # and of a weak one
    agreeing: float = 0.0  # and of a weak enrolment sample against the person's other ones

    @classmethod
    def shipped(cls, chosen: Chosen, size: int) -> Self | None:
        """None for a method, or settings of it, that nobody has measured."""
        if chosen.tuning or chosen.label not in SHIPPED:
            return None
        _, rows = SHIPPED[chosen.label]
        sizes, *columns = np.array(rows).T
        return cls(*(float(np.interp(np.log(size), np.log(sizes), each)) for each in columns))

    @classmethod
    def of_strangers(cls, trials: Sequence[Trial], level: Self | None = None) -> Self:
        """As measured, with no margin. `level` gives the level that probes are brought to."""
        raw = np.concatenate([trial.scores.ravel() for trial in trials])
        usual, spread = (level.usual, level.spread) if level else (raw.mean(), raw.std())
        both = [trial.levelled(usual, spread) for trial in trials]
        residents, newcomers = (np.concatenate(each, axis=None) for each in zip(*both, strict=True))
        # A gallery may gain people whom its model never saw, or lose its cohort.
        changed = [each for each in (newcomers[~np.isnan(newcomers)], raw) if each.size]
        unsettled = max(np.quantile(each, _HIGH) for each in changed)
        unsettled = max(unsettled - np.quantile(residents, _HIGH), 0)
        return cls(float(usual), unsettled=float(unsettled), **asdict(Tail.fit(residents)))

    @property
    def tail(self) -> Tail:
        return Tail(self.median, self.spread, self.slope, self.bend)

    def deviates(self, scores: Array, cohort: Array, is_unsettled: Array | bool = False) -> Array:
        even = levelled(scores, cohort, self.usual, self.spread)
        return self.tail.deviates(even - self.unsettled * is_unsettled)

    def trial_deviates(self, trial: Trial) -> Array:
        return self.tail.deviates(trial.levelled(self.usual, self.spread)[0])
