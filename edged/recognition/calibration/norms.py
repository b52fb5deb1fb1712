"""Describes how strangers and residents score under one method, in a gallery of one size."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.calibration.tail import Tail
from edged.recognition.calibration.trials import Trial, cohort_normalised
from edged.traits.catalog import ConfiguredMethod
from edged.vision.arrays import Array

LOW_QUANTILE = 0.02  # of residents' probes fall under `Norms.genuine_p02`
LIKE_A_STRANGER = 2.0  # a z-score that 98% of strangers stay under
_HIGH = 0.98  # the quantile at which two kinds of pair are set side by side


@dataclass(frozen=True)
class Norms:
    impostor_mean: float  # strangers' mean raw score
    median: float  # these four are the Tail of their cohort-normalised scores
    spread: float
    slope: float
    bend: float
    newcomer_penalty: float  # how much higher they may score between a roster change and the refit
    genuine_median: float = 0.0  # the z-score of a resident's median probe
    genuine_p02: float = 0.0  # the z-score that 2% of residents' probes fall under
    enrolment_p02: float = 0.0  # the same for an enrolment sample against the person's other ones

    @classmethod
    def shipped(cls, configured: ConfiguredMethod, size: int) -> Self | None:
        """Returns the shipped norms, or None for a method or settings that nobody has measured."""
        if configured.tuning or configured.label not in SHIPPED:
            return None
        _, rows = SHIPPED[configured.label]
        sizes, *columns = np.array(rows).T
        return cls(*(float(np.interp(np.log(size), np.log(sizes), each)) for each in columns))

    @classmethod
    def of_impostors(cls, trials: Sequence[Trial], level: Self | None = None) -> Self:
        """Returns the norms that impostor trials show, with no margin.

        Probes are normalised to the mean and spread of `level`, or else to the trials' own.
        """
        raw = np.concatenate([trial.scores.ravel() for trial in trials])
        mean, spread = (level.impostor_mean, level.spread) if level else (raw.mean(), raw.std())
        both = [trial.cohort_normalised(mean, spread) for trial in trials]
        residents, newcomers = (np.concatenate(each, axis=None) for each in zip(*both, strict=True))
        # A gallery may gain people whom its model never saw, or lose its cohort.
        changed = [each for each in (newcomers[~np.isnan(newcomers)], raw) if each.size]
        highest = max(np.quantile(each, _HIGH) for each in changed)
        penalty = max(highest - np.quantile(residents, _HIGH), 0)
        return cls(float(mean), newcomer_penalty=float(penalty), **asdict(Tail.fit(residents)))

    @property
    def tail(self) -> Tail:
        return Tail(self.median, self.spread, self.slope, self.bend)

    def z_scores(self, scores: Array, cohort: Array, is_newcomer: Array | bool = False) -> Array:
        normalised = cohort_normalised(scores, cohort, self.impostor_mean, self.spread)
        return self.tail.z_scores(normalised - self.newcomer_penalty * is_newcomer)

    def trial_z_scores(self, trial: Trial) -> Array:
        return self.tail.z_scores(trial.cohort_normalised(self.impostor_mean, self.spread)[0])
