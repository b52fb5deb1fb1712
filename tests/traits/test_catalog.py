from types import SimpleNamespace

import pytest

from edged.records.errors import BadInput
from edged.records.trait import Trait
from edged.traits.catalog import Catalog, ConfiguredMethod
from edged.traits.settings import TraitChoice

GAIT, PRINT, PRESSURE = Trait.GAIT, Trait.FOOTPRINT, Trait.FOOT_PRESSURE


@pytest.fixture(autouse=True)
def joint_method(monkeypatch):
    """Only the choice is tested here, so the wavelet method itself is not loaded."""
    monkeypatch.setattr(
        "edged.traits.catalog._dswt",
        lambda foot: ConfiguredMethod(SimpleNamespace(traits=(GAIT, foot))),
    )


def traits_of(configured):
    return [set(each.method.traits) for each in configured]


@pytest.mark.parametrize(
    ("fusion", "traits", "expected"),
    [
        ("default", {GAIT, PRINT}, [{GAIT}, {PRINT}]),
        ("dswt", {GAIT}, [{GAIT}]),
        ("dswt", {PRINT, PRESSURE}, [{PRINT}, {PRESSURE}]),
        ("dswt", {GAIT, PRESSURE, Trait.RETINA}, [{GAIT, PRESSURE}, {Trait.RETINA}]),
        ("dswt", {GAIT, PRINT, PRESSURE}, [{GAIT, PRINT}, {PRESSURE}]),
    ],
)
def test_wavelet_fusion_replaces_the_methods_of_its_two_traits(fusion, traits, expected):
    assert traits_of(Catalog({}, fusion).methods(traits)) == expected


def test_a_gallery_keeps_methods_for_people_with_half_a_pair():
    configured = Catalog({}, "dswt").gallery_methods({GAIT, PRESSURE})
    assert traits_of(configured) == [{GAIT, PRESSURE}, {GAIT}, {PRESSURE}]


def test_several_methods_of_a_trait_are_each_chosen_once():
    catalog = Catalog({Trait.DEPTH_FACE: TraitChoice(method="LBP + hog+lbp")})
    labels = [configured.label for configured in catalog.methods([Trait.DEPTH_FACE])]
    assert labels == ["depth_face/lbp", "depth_face/hog"]


@pytest.mark.parametrize(
    ("trait", "keys", "message"),
    [
        (Trait.RETINA, {"method": "onx"}, "did you mean 'onnx'"),
        (Trait.RETINA, {"method": "onnx"}, r"\[traits\.retina\.onnx\]"),
        (Trait.SKELETON, {"method": "onnx"}, "skeleton has no method 'onnx'"),
        (Trait.RETINA, {"colour": 1}, r"unknown key traits\.retina\.colour"),
    ],
)
def test_a_bad_choice_is_refused_at_the_start(trait, keys, message):
    with pytest.raises(BadInput, match=message):
        Catalog({trait: TraitChoice(**keys)})
