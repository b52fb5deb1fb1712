import functools
import importlib

import numpy as np
import pytest

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.dswt import dswt, fuse_images
from edged.traits.trace import NO_TRACE
from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

each_foot = pytest.mark.parametrize("foot", [Trait.FOOTPRINT, Trait.FOOT_PRESSURE], ids=str)


@functools.cache
def sample(trait, seed, visit):
    simulator = importlib.import_module(f"sensors.simulated.{trait}")
    return Sample(trait, simulator.capture(SimulatedPerson.from_seed(seed), visit))


@each_foot
def test_both_the_walk_and_the_foot_count(foot):
    method = dswt(foot)

    def template(walker, owner, visit):
        samples = {Trait.GAIT: sample(Trait.GAIT, walker, visit), foot: sample(foot, owner, visit)}
        return method.combine([method.extract(samples, NO_TRACE)])

    # Each shares a walk with one of the others, and a foot with another.
    pairs = [(0, 0), (0, 1), (1, 0), (1, 1)]
    enrolled = [template(*pair, visit=0) for pair in pairs]
    model = method.fit(enrolled)
    entries = [model.project(each) for each in enrolled]
    probes = [model.project(template(*pair, visit=1)) for pair in pairs]
    assert [model.compare(probe, entries).argmax() for probe in probes] == [0, 1, 2, 3]


@each_foot
def test_a_missing_foot_is_unusable(foot):
    blank = Sample(foot, Recording(np.zeros((1, 200, 200), np.uint8)))
    with pytest.raises(Unusable, match="foot"):
        dswt(foot).extract({Trait.GAIT: sample(Trait.GAIT, 0, 0), foot: blank}, NO_TRACE)


FIRST, SECOND = np.random.default_rng(0).random((2, 32, 24))


def test_an_image_fused_with_itself_is_unchanged():
    np.testing.assert_allclose(fuse_images(FIRST, FIRST), FIRST, atol=1e-5)


def test_brightness_is_averaged_and_detail_kept_whole():
    checks = np.indices((32, 24)).sum(axis=0) % 2 - 0.5
    fused = fuse_images(2 + checks, np.full(checks.shape, 4.0))
    np.testing.assert_allclose(fused, 3 + checks, atol=1e-5)


def test_fusion_does_not_depend_on_position():
    shifted = fuse_images(np.roll(FIRST, 1, axis=0), np.roll(SECOND, 1, axis=0))
    np.testing.assert_allclose(shifted, np.roll(fuse_images(FIRST, SECOND), 1, axis=0), atol=1e-5)
