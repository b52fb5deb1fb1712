"""Defines a simulated person: one body, which every simulated sensor sees in its own way."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

# These are the mean and standard deviation of stature in ANSUR II (Gordon et al. 2012).
_STATURE_M = {False: (1.756, 0.069), True: (1.628, 0.064)}


@dataclass(frozen=True)
class SimulatedPerson:
    seed: int
    female: bool
    stature_m: float
    build: float  # girth for the stature, in standard deviations

    @classmethod
    def from_seed(cls, seed: int) -> Self:
        random = np.random.default_rng(seed)
        female = bool(random.random() < 0.5)
        return cls(seed, female, random.normal(*_STATURE_M[female]), random.normal())

    def lifelong(self, topic: str) -> np.random.Generator:
        """Returns the randomness for what this person always looks like."""
        return np.random.default_rng([self.seed, zlib.crc32(topic.encode())])

    def during(self, visit: int, topic: str) -> np.random.Generator:
        """Returns the randomness for what changes between visits: pose, clothes and noise."""
        return np.random.default_rng([self.seed, zlib.crc32(topic.encode()), visit + 1])
