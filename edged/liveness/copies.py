"""Tells a copy of a sample, even one saved with loss, from a new capture, by their features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from edged.records.trait import Trait
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Arrays
from edged.vision.arrays import Array

# This share of a feature's size is above another processor's rounding, and far below any noise.
_ROUNDING = 1e-4
_SHARED_HASHES = 2  # One may be shared by chance.


def _relative_change(one: Array, other: Array) -> float:
    if one.shape != other.shape:
        return np.inf
    one, other = (np.nan_to_num(each.astype(np.float32)) for each in (one, other))
    return float(np.abs(one - other).sum() / max(np.abs(one).sum(), 1e-9))


def _displacement(one: Array, other: Array) -> float:
    """Returns how far points lie from the nearest of the others, without any alignment."""
    return float(np.mean(KDTree(one[:, :2]).query(other[:, :2])[0]))


@dataclass(frozen=True)
class CopyLimits:
    """Says how close a copy's features lie to the original's, under a trait's default method."""

    names: tuple[str, ...]  # of the arrays that tell; a sample has one of them first
    copy: float  # 0.6 of the least distance that was found between two captures of one person
    uncropped: float = 0.0  # how far a sample may lie from its own crop, which is what is enrolled
    measure: Callable[[Array, Array], float] = _relative_change

    def distance(self, original: Arrays, shown: Arrays) -> float:
        hashes = original.get("min_hashes", ()), shown.get("min_hashes", ())
        if len(np.intersect1d(*hashes)) >= _SHARED_HASHES:
            return 0
        name = next((name for name in self.names if name in original), "")
        return self.measure(original[name], shown[name]) if name in shown else np.inf


# These were measured on the simulator and on the recordings that docs/lane.md names.
_COPY_LIMITS = {
    Trait.SKELETON: CopyLimits(("windows_middle",), 0.004),
    Trait.DEPTH_FACE: CopyLimits(("shape",), 0.046, uncropped=0.09),
    Trait.THERMAL_FACE: CopyLimits(("patches",), 0.21, uncropped=0.48),
    Trait.MMW_BODY: CopyLimits(("shape",), 0.008),
    Trait.GAIT: CopyLimits(("rows",), 0.08),
    Trait.FOOTPRINT: CopyLimits(("texture", "code"), 0.4, uncropped=0.6),
    Trait.FOOT_PRESSURE: CopyLimits(("rows",), 0.065),
    Trait.RETINA: CopyLimits(("points",), 60, uncropped=150, measure=_displacement),
}


def copy_limits_of(configured: ConfiguredMethod) -> CopyLimits | None:
    """Returns the method's limits, or None if it was not measured and only `are_same` can tell."""
    method = configured.method
    return _COPY_LIMITS[method.traits[0]] if method.name == "default" else None


def are_same(stored: Arrays, shown: Arrays) -> bool:
    """Returns whether two sets of features differ by no more than rounding."""
    return stored.keys() == shown.keys() and all(
        _relative_change(array, shown[name]) <= _ROUNDING for name, array in stored.items()
    )
