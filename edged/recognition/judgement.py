"""Gives the reason for a visit's verdict. Every rule after the threshold can only refuse."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edged.recognition.calibration.norms import LIKE_A_STRANGER
from edged.recognition.fusion import FULL_QUALITY, Fusion, score_of
from edged.recognition.probe import Probe
from edged.records.trait import Trait
from edged.records.verdict import Reason
from edged.vision.arrays import Array

_LEAST_LEAD = 0.5  # of the best z-score over the next
_RIVAL_SHARE = 0.7  # of the best z-score, for a rival who would have got in too
_CLEAR_LEAD = 2.0  # by which a trait must prefer someone else to be said to name them
_WEAK_VISIT_ALLOWANCE = 1.0  # under `genuine_p02`, which would refuse 2% of residents a trait


@dataclass(frozen=True)
class Judgement:
    """Applies the threshold, and the rules on conflict and ambiguity, to a visit's z-scores."""

    probes: Sequence[Probe]
    fusion: Fusion
    z_scores: Array  # a row a candidate, a column a probe
    chances: float
    threshold: float

    @cached_property
    def fused(self) -> Array:
        return self.fusion.fused(self.z_scores)

    @cached_property
    def by_trait(self) -> dict[Trait, Array]:
        traits = dict.fromkeys(trait for probe in self.probes for trait in probe.traits)
        return {trait: self.fusion.fused(self.z_scores, self._showing(trait)) for trait in traits}

    def score(self, candidate: int) -> float:
        return score_of(self.fused[candidate], self.chances)

    def trait_scores(self, candidate: int) -> dict[Trait, float]:
        return {t: score_of(each[candidate], self.chances) for t, each in self.by_trait.items()}

    def reason(self, best: int) -> Reason:
        is_named = any(self._passes(each[best]) for each in (self.fused, *self.by_trait.values()))
        if is_named and (self._another_is_named(best) or self._is_contradicted(best)):
            return Reason.CONFLICT
        if not self._passes(self.fused[best]):
            expected = self.fusion.fused(self.fusion.strengths[np.newaxis])[0]
            return Reason.NO_MATCH if self._passes(expected) else Reason.INSUFFICIENT_EVIDENCE
        return Reason.AMBIGUOUS if self._has_rival(best) else Reason.MATCH

    def _has_rival(self, best: int) -> bool:
        ours, next_best = self.fused[best], np.delete(self.fused, best).max(initial=-np.inf)
        is_near = next_best > ours - _LEAST_LEAD
        return bool(is_near or (self._passes(next_best) and next_best > _RIVAL_SHARE * ours))

    def _passes(self, z_score: float) -> bool:
        return score_of(z_score, self.chances) >= self.threshold

    def _showing(self, trait: Trait) -> Array:
        return np.array([trait in probe.traits for probe in self.probes])

    def _another_is_named(self, best: int) -> bool:
        return any(
            self._passes(each.max()) and each.max() > each[best] + _CLEAR_LEAD
            for each in self.by_trait.values()
        )

    def _is_contradicted(self, best: int) -> bool:
        """Returns whether a good sample scores like a stranger's, as a resident's rarely does."""
        weak = np.array([probe.index.calibration.norms.genuine_p02 for probe in self.probes])
        is_low = self.z_scores[best] < np.minimum(weak - _WEAK_VISIT_ALLOWANCE, LIKE_A_STRANGER)
        return bool((is_low & [probe.quality >= FULL_QUALITY for probe in self.probes]).any())
