"""People who are only vectors: quick enough to measure stranger rates inside a test."""

import zlib

import numpy as np
import pytest

from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.gallery import Gallery
from edged.recognition.recognise import recognise
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Recipe
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.trace import NO_TRACE
from sensors.recording import Recording

DIMENSIONS = 24
NOISE = 0.2
FACE, EYE, BODY = Trait.THERMAL_FACE, Trait.RETINA, Trait.MMW_BODY
STRANGER = 1_000_000  # the first seed of those never enrolled
VISIT = 99  # one that is never enrolled

# As tests/benchmarks/shipped_norms.py would measure them, rounded.
NORMS = (1, [(1, -1.92, 0.16, 1, 0, -1.92, 0.16, 0.17, 0.006, 0.02, 8.0, 6.5, 6.5)])


@pytest.fixture(autouse=True)
def vector_norms(monkeypatch):
    """A method named `vectors` has shipped norms; one of any other name has none."""
    for trait in Trait:
        monkeypatch.setitem(SHIPPED, f"{trait}/vectors", NORMS)


def _extract(sample, trace):
    quality, *vector = sample.image[0]
    if not np.isfinite(vector).all():
        raise Unusable("not a vector")
    return vector_features(np.array(vector), quality)


def method(trait=FACE, name="vectors", matcher=None):
    return ConfiguredMethod(Recipe(name, 1, (trait,), _extract, matcher or VectorMatcher()))


def vector(seed, visit=VISIT, topic=FACE, noise=NOISE):
    key = zlib.crc32(topic.encode())
    lifelong = np.random.default_rng([seed, key]).normal(size=DIMENSIONS)
    return lifelong + noise * np.random.default_rng([seed, key, visit + 1]).normal(size=DIMENSIONS)


def sample_of(values, trait=FACE, sensor="", quality=1.0):
    return Sample(trait, Recording(np.array([[[quality, *values]]], np.float32)), sensor)


def sample(seed, trait=FACE, visit=VISIT, **details):
    return sample_of(vector(seed, visit, trait), trait, **details)


def features(methods, seed, samples=2, make=sample):
    return {
        configured.stamp: [
            configured.method.extract({trait: make(seed, trait, visit)}, NO_TRACE)
            for trait in configured.method.traits
            for visit in range(samples)
        ]
        for configured in methods
    }


def enrolled(methods, seeds, samples=2, make=sample):
    return {f"p{seed}": features(methods, seed, samples, make) for seed in seeds}


def gallery(size, methods=None, samples=2, make=sample):
    methods = methods or [method()]
    return Gallery.fit(methods, enrolled(methods, range(size), samples, make))


def verdict(fitted, samples, rate=0.001, fusion="default", **options):
    settings = RecognitionSettings(stranger_admit_rate=rate, fusion=fusion)
    return recognise(fitted, samples, settings, **options)


def stranger_rate(fitted, visit, rate=0.05, strangers=400, **options):
    """`visit` gives the samples of the stranger with a seed."""
    seeds = range(STRANGER, STRANGER + strangers)
    return np.mean([verdict(fitted, visit(s), rate, **options).person is not None for s in seeds])
