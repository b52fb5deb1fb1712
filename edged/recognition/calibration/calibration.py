"""Turns one method's raw scores into z-scores: standard normal, or lower, for a stranger.

A small site starts from the shipped norms, and its own people can only tighten them. A large site,
or one whose method has no shipped norms, relies on its own people with a margin for their number.
"""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from edged.recognition.calibration.norms import LOW_QUANTILE, Norms
from edged.recognition.calibration.tail import Tail
from edged.recognition.calibration.trials import COHORT, Trial
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Arrays
from edged.vision.arrays import Array

LEAST_PEOPLE = 8  # for a method without shipped norms
_LARGE_SITE = 100  # people
_OWN_MARGIN = 1.5  # a site's own tail is widened by this over the root of its people
UNSEEN_BEND = 0.025  # of its slope, added for what lies beyond the rarest score seen
_SHIPPED_PEOPLE = 10  # what the shipped bulk weighs against a small site's
_SHIPPED_PAIRS = 600  # what the shipped tail weighs against a small site's
_BEYOND_ANCHOR = 3  # pairs of people above the highest quantile that a small site is believed on
_TWIN_Z_SCORE = 5.0  # chance puts a pair here once in three million
_GENUINE_MEDIAN_RANGE = (0.5, 10.0)  # so that no trait loses its say in fusion, or takes all of it

_STANDARD_NORMAL = Tail(0, 1, 1, 0)


@dataclass(frozen=True)
class Calibration:
    """Holds a method's norms at one site, and the correction that the site's people add."""

    norms: Norms
    correction: Tail = (
        _STANDARD_NORMAL  # of the z-scores that `norms` gives the site's own strangers
    )
    is_trusted: bool = True  # if not, z-scores rank people but are no evidence
    lowest: float = 0.0  # the raw scores that min-max fusion maps to 0 and 1
    highest: float = 1.0

    @classmethod
    def learn(
        cls,
        configured: ConfiguredMethod,
        people: int,
        impostors: Sequence[Trial],
        genuine: Trial | None,
    ) -> Self:
        """Returns the calibration for a gallery of so many people, from its own trials."""
        shipped = Norms.shipped(configured, people)
        if shipped and people < _LARGE_SITE:
            made = cls(shipped, _correction(configured, people, impostors))
        elif people >= LEAST_PEOPLE:
            made = cls(_own_norms(people, impostors))
        else:
            norms = Norms(impostor_mean=0, newcomer_penalty=0, **asdict(_STANDARD_NORMAL))
            made = cls(norms, is_trusted=False)
        seen = [trial.scores for trial in (*impostors, genuine) if trial]
        if seen and np.ptp(raw := np.concatenate(seen, axis=None)):
            made = replace(made, lowest=float(raw.min()), highest=float(raw.max()))
        return made._with_genuine(shipped, genuine)

    def z_scores(self, scores: Array, cohort: Array, is_newcomer: Array | bool = False) -> Array:
        z_scores = self.norms.z_scores(scores, cohort, is_newcomer)
        return np.minimum(z_scores, self.correction.z_scores(z_scores))

    def trial_z_scores(self, trial: Trial) -> Array:
        return self.z_scores(trial.scores, trial.scores[:, :COHORT])

    def reaching(self, z_score: float, reached: float) -> Self:
        """Returns the calibration, tightened if strangers `reached` more than `z_score`."""
        return replace(self, correction=self.correction.reaching(z_score, reached))

    def arrays(self) -> Arrays:
        return {
            "norms": np.array(astuple(self.norms)),
            "correction": np.array(astuple(self.correction)),
            "rest": np.array([self.is_trusted, self.lowest, self.highest]),
        }

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        norms, correction = Norms(*arrays["norms"].tolist()), Tail(*arrays["correction"].tolist())
        is_trusted, lowest, highest = arrays["rest"].tolist()
        return cls(norms, correction, bool(is_trusted), lowest, highest)

    def _with_genuine(self, shipped: Norms | None, genuine: Trial | None) -> Self:
        """Returns the calibration with the genuine z-scores that the site's people reach.

        Enrolment samples are more alike than later visits, so they never raise `genuine_p02`.
        """
        median, p02 = (shipped.genuine_median, shipped.genuine_p02) if shipped else (3.0, -np.inf)
        if genuine:
            z_scores = self.trial_z_scores(genuine)[genuine.is_genuine]
            share = len(z_scores) / (len(z_scores) + _SHIPPED_PEOPLE)
            median += share * (float(np.median(z_scores)) - median)
            p02 = min(p02, float(np.quantile(z_scores, LOW_QUANTILE)))
        median = float(np.clip(median, *_GENUINE_MEDIAN_RANGE))
        return replace(self, norms=replace(self.norms, genuine_median=median, genuine_p02=p02))


def _own_norms(people: int, impostors: Sequence[Trial]) -> Norms:
    norms = Norms.of_impostors(impostors)
    tail = norms.tail.widened(1 + _OWN_MARGIN / np.sqrt(people))
    bend = tail.bend + UNSEEN_BEND * tail.slope
    return replace(norms, spread=tail.spread, slope=tail.slope, bend=bend)


def _correction(configured: ConfiguredMethod, people: int, impostors: Sequence[Trial]) -> Tail:
    """Returns the tail of the z-scores that the shipped norms give the site's own impostors.

    Each trial is judged by the norms for its own size, which is under the gallery's.
    """
    pairs: dict[frozenset[str], list[float]] = {}
    for trial in impostors:
        if norms := Norms.shipped(configured, trial.size):
            for pair, z_score in trial.by_pair(norms.trial_z_scores(trial)):
                pairs.setdefault(frozenset(pair), []).append(z_score)
    # One person under two ids says nothing about strangers. Many such pairs do.
    twins = [pair for pair, z_scores in pairs.items() if np.mean(z_scores) > _TWIN_Z_SCORE]
    if len(twins) <= 1 + people // 20:
        pairs = {pair: z_scores for pair, z_scores in pairs.items() if pair not in twins}
    if not pairs:
        return _STANDARD_NORMAL
    return _shrunk(Tail.fit(np.concatenate(list(pairs.values()))), people, len(pairs))


def _shrunk(seen: Tail, people: int, pairs: int) -> Tail:
    """Returns the tail seen, shrunk towards the standard normal as far as its pairs are few.

    A few pairs show how high strangers score. It takes many to show the shape of their tail.
    """
    spread = 1 + (seen.spread - 1) * people / (people + _SHIPPED_PEOPLE)
    share = pairs / (pairs + _SHIPPED_PAIRS)
    shape = Tail(0, spread, max(1 + share * (seen.slope - 1), spread), share * seen.bend)
    chance = min(_BEYOND_ANCHOR / pairs, 0.5)
    anchor = -special.ndtri(chance)
    standard_error = np.sqrt(2 * np.pi * chance * (1 - chance) / pairs) * np.exp(anchor**2 / 2)
    return replace(shape, median=float(seen.scores(anchor) - shape.scores(anchor) - standard_error))
