"""Describes how strangers and residents score under one method, in a gallery of one size."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from edged.recognition.calibration.cohort import CohortNormaliser
from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.calibration.tail import Tail
from edged.recognition.calibration.trials import Trial
from edged.traits.catalog import ConfiguredMethod
from edged.vision.arrays import Array

LOW_QUANTILE = 0.02  # of residents' probes fall under `Norms.genuine_p02`
LIKE_A_STRANGER = 2.0  # a z-score that 98% of strangers stay under
_HIGH = 0.98  # the quantile at which two kinds of pair are set side by side


@dataclass(frozen=True)
class Norms:
    normaliser: CohortNormaliser
    tail: Tail  # of strangers' cohort-normalised scores
    newcomer_penalty: float  # how much higher they may score between a roster change and the refit
    genuine_median: float = 0.0  # the z-score of a resident's median probe
    genuine_p02: float = 0.0  # the z-score that 2% of residents' probes fall under
    enrolment_p02: float = 0.0  # the same for an enrolment sample against the person's other ones

    @classmethod
    def of_row(cls, row: Sequence[float]) -> Self:
        return cls(CohortNormaliser(*row[:4]), Tail(*row[4:8]), *row[8:])

    def row(self) -> list[float]:
        """Returns all the numbers in order, as they are shipped and stored."""
        normaliser, tail, *rest = astuple(self)
        return [*normaliser, *tail, *rest]

    @classmethod
    def shipped(cls, configured: ConfiguredMethod, size: int) -> Self | None:
        """Returns the shipped norms, or None for a method or settings that nobody has measured."""
        if configured.tuning or configured.label not in SHIPPED:
            return None
        _, rows = SHIPPED[configured.label]
        sizes, *columns = np.array(rows).T
        return cls.of_row([float(np.interp(np.log(size), np.log(sizes), each)) for each in columns])

    @classmethod
    def of_impostors(cls, trials: Sequence[Trial], *weights: float) -> Self:
        """Returns the norms that impostor trials show, with no margin.

        The weights are those of `CohortNormaliser`.
        """
        raw = np.concatenate([trial.scores.ravel() for trial in trials])
        normaliser = CohortNormaliser(float(raw.mean()), float(raw.std()), *weights)
        both = [trial.normalised(normaliser) for trial in trials]
        residents, newcomers = (np.concatenate(each, axis=None) for each in zip(*both, strict=True))
        # A gallery may gain people whom its model never saw, or lose its cohort.
        changed = [each for each in (newcomers[~np.isnan(newcomers)], raw) if each.size]
        highest = max(np.quantile(each, _HIGH) for each in changed)
        penalty = max(highest - np.quantile(residents, _HIGH), 0)
        return cls(normaliser, Tail.fit(residents), float(penalty))

    def z_scores(self, scores: Array, cohort: Array, is_newcomer: Array | bool = False) -> Array:
        normalised = self.normaliser.normalised(scores, cohort)
        return self.tail.z_scores(normalised - self.newcomer_penalty * is_newcomer)

    def trial_z_scores(self, trial: Trial) -> Array:
        return self.tail.z_scores(trial.normalised(self.normaliser)[0])
