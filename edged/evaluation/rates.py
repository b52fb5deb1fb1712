"""Estimates proportions, with intervals that allow for one person's attempts being alike."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import special

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """Holds a value and its confidence interval, as fractions and not per cent."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate(Estimate):
    count: int
    total: int


def rate(tallies: Iterable[tuple[str, int, int]]) -> Rate | None:
    """Returns the rate from tallies of (person, events, trials), or None without trials.

    The interval is Clopper–Pearson's on the effective number of trials, after Korn and Graubard:
    the more the events bunch in a few people, the fewer independent trials there were.
    """
    events: Counter[str] = Counter()
    trials: Counter[str] = Counter()
    for person, happened, tried in tallies:
        if tried:
            events[person] += int(happened)
            trials[person] += int(tried)
    count, total, people = events.total(), trials.total(), len(trials)
    if not total:
        return None
    value = count / total
    residuals = np.array([events[person] - value * trials[person] for person in trials])
    variance = float(residuals @ residuals) / total**2 * people / max(people - 1, 1)
    effective = min(total, value * (1 - value) / variance) if variance else total
    hits, misses, tail = value * effective, (1 - value) * effective, (1 - CONFIDENCE) / 2
    low = special.betaincinv(hits, misses + 1, tail) if count else 0
    high = special.betaincinv(hits + 1, misses, 1 - tail) if count < total else 1
    return Rate(value, float(low), float(high), count, total)
