import importlib

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from edged.records.errors import BadInput, Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.onnx import Embedder
from edged.traits.settings import OnnxSettings, TraitChoice
from edged.traits.trace import NO_TRACE, Trace
from sensors.recording import Recording
from sensors.simulated.depth_face import view
from sensors.simulated.person import SimulatedPerson

FACE = Trait.THERMAL_FACE


def save_model(path, shape=(1, 1, 32, 32), gain=1.0, outputs=("embedding",), **saving):
    """Its embedding is its input, times `gain`."""
    graph = helper.make_graph(
        [helper.make_node("Mul", ["image", "gain"], [name]) for name in outputs],
        "pixels",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in outputs],
        [numpy_helper.from_array(np.float32([gain]), "gain")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, path, **saving)
    return path


def choose(path, trait=FACE, **keys):
    choice = TraitChoice(method="onnx", onnx=OnnxSettings(path=path, **keys))
    (configured,) = Catalog({trait: choice}).methods([trait])
    return configured


def sample(trait, seed, visit):
    simulator = importlib.import_module(f"sensors.simulated.{trait}")
    return Sample(trait, simulator.capture(SimulatedPerson.from_seed(seed), visit))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


@pytest.mark.parametrize("trait", [FACE, Trait.GAIT], ids=str)
def test_a_cropped_enrolment_matches_its_own_whole_recording(path, trait):
    method = choose(save_model(path), trait).method
    wholes = [sample(trait, seed, 0) for seed in range(3)]

    def template(taken):
        return method.combine([method.extract({trait: taken}, NO_TRACE)])

    enrolled = [template(Catalog({}).crop(whole)) for whole in wholes]
    model = method.fit(enrolled)
    entries = [model.project(each) for each in enrolled]
    best = [model.compare(model.project(template(whole)), entries).argmax() for whole in wholes]
    assert best == [0, 1, 2]


def rolled_head(trait, degrees):
    if trait is Trait.DEPTH_FACE:
        turn = cv2.Rodrigues(np.radians((0, 0, degrees)))[0]
        place_mm = np.array([2 * degrees, -30, 950])  # The head leans from the shoulders.
        return Sample(trait, view(SimulatedPerson.from_seed(0), 0, turn, place_mm))
    image = sample(trait, 0, 0).image
    size = image.shape[::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    rolled = cv2.warpAffine(image, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return Sample(trait, Recording(rolled[np.newaxis]))


def model_input(method, taken):
    trace = Trace(wanted=True)
    method.extract({taken.trait: taken}, trace)
    ((_, given),) = trace.pictures
    return given


@pytest.mark.parametrize("trait", [FACE, Trait.DEPTH_FACE], ids=str)
def test_a_model_gets_a_tilted_face_upright_unless_it_asks_for_the_crop(path, trait):
    def change(**keys):
        method = choose(save_model(path), trait, **keys).method
        upright, tilted = (model_input(method, rolled_head(trait, each)) for each in (0, 18))
        return 1 - np.corrcoef(upright.ravel(), tilted.ravel())[0, 1]

    assert change() < change(aligned=False) / 3


@pytest.mark.parametrize("trait", [FACE, Trait.DEPTH_FACE], ids=str)
def test_the_pixel_range_of_an_aligned_face_is_in_the_sensors_units(path, trait):
    taken = sample(trait, 0, 0)
    readings = taken.image[taken.image > 0]
    low, high = float(readings.min()), float(readings.max())
    method = choose(save_model(path), trait, pixel_range=(2 * low - high, 2 * high - low)).method
    assert 1 / 3 < np.median(model_input(method, taken)) < 2 / 3


def test_a_gait_model_sees_the_walker_and_not_the_whole_path(path):
    given = model_input(choose(save_model(path), Trait.GAIT).method, sample(Trait.GAIT, 0, 0))
    assert given.any(axis=1).all()
    assert 5 <= given.any(axis=0).sum() < len(given)


@pytest.mark.parametrize(
    ("shape", "keys", "expected"),
    [
        ((1, 3, 1, 2), {"layout": "nchw"}, [1, 0, 0.2, 0, 0, 1]),
        (("n", 2, 2, 3), {}, [1, 0.2, 0, 0, 0, 1] * 2),
        ((1, "h", "w", 3), {"width": 2, "height": 1, "colour_order": "bgr"}, [0, 0.2, 1, 1, 0, 0]),
        ((1, 3, 1, 2), {"mean": (1, 0.2, 0), "std": 0.5}, [0, -2, 0, -0.4, 0, 2]),
        ((1, 1, 1, 2), {}, [0.299 + 0.587 * 0.2, 0.114]),
        ((1, 3, 1, 2), {"pixel_range": (0, 102)}, [1, 0, 0.5, 0, 0, 1]),
    ],
)
def test_the_model_gets_pixels_as_it_and_the_config_ask(path, shape, keys, expected):
    embedder = Embedder(OnnxSettings(path=save_model(path, shape), **keys))
    orange_and_blue = np.uint8([[[255, 51, 0], [0, 0, 255]]])
    given = embedder.embed(embedder.prepare(orange_and_blue))
    np.testing.assert_allclose(given, expected, atol=1e-5)


def test_sixteen_bit_grey_is_stretched_and_repeated_for_a_colour_model(path):
    embedder = Embedder(OnnxSettings(path=save_model(path, (1, 3, 1, 2))))
    assert embedder.embed(embedder.prepare(np.uint16([[7000, 9000]]))).tolist() == [0, 1] * 3


def test_the_stamp_follows_the_models_content_and_scaling_but_not_its_place(path, tmp_path):
    first = choose(save_model(path)).stamp
    assert choose(save_model(tmp_path / "moved.onnx")).stamp == first
    assert choose(path, mean=0.5).stamp != first
    assert choose(save_model(path, gain=2)).stamp != first


def test_the_path_is_relative_to_the_config(tmp_path):
    choice = TraitChoice.model_validate({"onnx": {"path": "m.onnx"}}, context={"folder": tmp_path})
    assert choice.onnx.path == tmp_path / "m.onnx"


@pytest.mark.parametrize("level", [0, 256])
def test_a_blank_or_noisy_frame_is_unusable(path, level):
    frames = np.random.default_rng(0).integers(0, level + 1, (1, 120, 160)).astype(np.uint8)
    with pytest.raises(Unusable):
        choose(save_model(path)).method.extract({FACE: Sample(FACE, Recording(frames))}, NO_TRACE)


@pytest.mark.parametrize(
    ("gain", "keys", "message"),
    [(0, {}, "zero"), (np.nan, {}, "not a number"), (1, {"pixel_range": (1e6, 2e6)}, "blank")],
)
def test_an_embedding_that_everyone_would_share_is_unusable(path, gain, keys, message):
    method = choose(save_model(path, gain=gain), **keys).method
    with pytest.raises(Unusable, match=message):
        method.extract({FACE: sample(FACE, 0, 0)}, NO_TRACE)


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        ({"shape": (1, 128)}, {}, "not one image"),
        ({"shape": (8, 1, 32, 32)}, {}, "not one image"),
        ({"shape": (1, 4, 32, 32)}, {}, "set layout"),
        ({"shape": (1, 1, "h", "w")}, {}, "set height"),
        ({"shape": (1, 3, 224, 224)}, {}, "an embedding has"),
        ({}, {"width": 64}, "width is 64 but the model takes 32"),
        ({}, {"mean": (0, 0, 0)}, "one number each"),
        ({"outputs": ("logits", "features")}, {}, "one of logits, features"),
        ({"save_as_external_data": True, "size_threshold": 0}, {}, "single-file"),
    ],
)
def test_an_unsuitable_model_is_refused_at_the_start(path, monkeypatch, model, keys, message):
    monkeypatch.chdir(path.parent)
    with pytest.raises(BadInput, match=rf"traits\.thermal_face\.onnx: .*{message}"):
        choose(save_model(path, **model), **keys)


def test_a_missing_or_damaged_model_is_refused_at_the_start(path):
    with pytest.raises(BadInput, match=r"model\.onnx: No such file"):
        choose(path)
    path.write_bytes(save_model(path).read_bytes()[:40])
    with pytest.raises(BadInput, match="not a single-file ONNX model"):
        choose(path)
