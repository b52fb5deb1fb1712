"""`default`: the whole vessel tree, as points along its centrelines."""

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features, Recipe
from edged.traits.detail import Detail
from edged.traits.retina.photograph import examine
from edged.traits.retina.tree_matcher import TreeMatcher, tree_arrays, true_points
from edged.traits.trace import Trace
from edged.vision.drawing import with_points


def _extract(sample: Sample, trace: Trace) -> Features:
    photograph = examine(sample, trace)
    vessels = photograph.vessels
    trace.picture("Centrelines", lambda: with_points(photograph.field.picture(), vessels.xy))
    return photograph.features(tree_arrays(vessels, photograph.disc_xy))


_DETAIL = Detail(true_points, 900, 0, 0.4)

VESSEL_TREE = Recipe("default", 1, (Trait.RETINA,), _extract, TreeMatcher(), _DETAIL)
