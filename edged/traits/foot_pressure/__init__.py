"""Recognises a person by the pressures under one bare foot."""

from collections.abc import Sequence
from functools import partial

from edged.records.trait import Trait
from edged.traits.contract import Method, Recipe, TraitSpec
from edged.traits.foot_pressure.relief import DETAIL, MATCHER, extract_relief
from edged.traits.foot_pressure.settings import FootPressureSettings


def _methods(settings: FootPressureSettings) -> Sequence[Method]:
    extractor = partial(extract_relief, cell_aspect=settings.cell_aspect)
    return [Recipe("default", 1, (Trait.FOOT_PRESSURE,), extractor, MATCHER, DETAIL)]


SPEC = TraitSpec(FootPressureSettings, _methods)
