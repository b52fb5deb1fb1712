"""How unusual a score is for a stranger, learnt with each person held out in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from edged.traits.contract import Arrays, Features, Method
from edged.vision.arrays import Array

FOLDS = 5
LEAST_PEOPLE = 3
MOST_PEOPLE = 200


@dataclass(frozen=True)
class Calibration:
    mean: float
    spread: float
    people: int

    @classmethod
    def cross_fit(cls, method: Method, people: Sequence[Sequence[Features]]) -> Self:
        people = people[:MOST_PEOPLE]
        if len(people) < LEAST_PEOPLE:
            return cls(0.0, np.inf, LEAST_PEOPLE)
        scores = []
        for fold in range(min(FOLDS, len(people))):
            kept = [method.combine(each) for at, each in enumerate(people) if at % FOLDS != fold]
            model = method.fit(kept)
            entries = [model.project(template) for template in kept]
            for stranger in people[fold::FOLDS]:
                scores.append(model.compare(model.project(method.combine(stranger[:1])), entries))
        pooled = np.concatenate(scores)
        return cls(float(pooled.mean()), max(float(pooled.std()), 1e-6), len(people))

    def deviates(self, scores: Array) -> Array:
        """Scores as standard normal deviates for a stranger against one person."""
        chance = special.stdtr(self.people - 1, (self.mean - scores) / self.spread)
        deviates: Array = -special.ndtri(np.clip(chance, 1e-300, 1 - 1e-16))
        return deviates

    def arrays(self) -> Arrays:
        return {"moments": np.array([self.mean, self.spread, self.people])}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        mean, spread, people = arrays["moments"]
        return cls(mean, spread, int(people))
