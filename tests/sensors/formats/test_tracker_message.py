import numpy as np
import pytest

from sensors.errors import BadRecording
from sensors.formats.tracker_message import BodyAxes, parse_message
from sensors.joints import Joint
from sensors.trackers import AZURE_JOINTS
from tests.rig import people
from tests.rig.devices import depth_part, tracker_message

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DEPTH = depth_part(np.ones((2, 3)))


@pytest.fixture(scope="module")
def body():
    frames = people.recording("skeleton", 0, 0).frames
    return next(frame for frame in frames if np.isfinite(frame).all())


def upright(*bodies, axes=None):
    message = parse_message(tracker_message(bodies=list(bodies)))
    return (axes or BodyAxes()).upright(message.bodies)


def test_azure_millimetres_with_y_down_become_upright_metres(body):
    names = {"HIP_CENTRE": "PELVIS", "SPINE": "SPINE_NAVEL", "SHOULDER_CENTRE": "NECK"}
    places = [AZURE_JOINTS.index(names.get(joint.name, joint.name)) for joint in Joint]
    azure, confidence = np.ones((32, 3)), np.full(32, 2)
    azure[places] = body * (-1000, -1000, 1000)
    confidence[places[Joint.HAND_LEFT]] = 0
    expected = body.copy()
    expected[Joint.HAND_LEFT] = np.nan
    found = upright({"joints": azure.tolist(), "confidence": confidence.tolist()})
    np.testing.assert_allclose(found, [expected], atol=1e-5)


def test_an_empty_slot_is_nobody_but_part_of_a_body_is_somebody(body):
    slot = {"joints": [[0, 0, 0]] * 25}
    head_only = {"joints": body.tolist(), "confidence": [int(j is Joint.HEAD) for j in Joint]}
    assert upright().shape == upright(slot).shape == (0, 20, 3)
    assert len(upright(slot, head_only)) == 1
    both = upright({"joints": body.tolist()}, head_only)
    np.testing.assert_allclose(both[:, Joint.HEAD], [body[Joint.HEAD]] * 2)


def test_someone_who_falls_over_does_not_turn_the_room(body):
    axes, lying = BodyAxes(), body[:, [0, 2, 1]]
    for _ in range(3):
        upright({"joints": body.tolist()}, axes=axes)
    np.testing.assert_allclose(upright({"joints": lying.tolist()}, axes=axes), [lying])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({}, "neither bodies nor depth"),
        ({"bodies": [], "version": 2}, "version"),
        ({"bodies": [], "time_s": float("nan")}, "time_s"),
        ({"bodies": [{"joints": [[1, 2, 3]] * 20}] * 17}, "at most 16"),
        ({"bodies": [{"joints": [[1, 2, 3]] * 33}]}, "size limits"),
        ({"bodies": [{"joints": [[1, 2, 3]] * 17}]}, "expected 20, 25 or 32"),
        ({"bodies": [{"joints": [[1, 2, 3]] * 20, "confidence": [1]}]}, "one number a joint"),
        ({"depth": DEPTH | {"width": 4}}, "two bytes a pixel"),
        ({"depth": DEPTH | {"pinhole": [0, 1, 2, 3]}}, "pinhole"),
        ({"depth": DEPTH | {"millimetres": bytes(4_000_000)}}, "more than 4 MB"),
    ],
)
def test_a_wrong_message_names_the_cause(parts, cause):
    with pytest.raises(BadRecording, match=cause):
        BodyAxes().upright(parse_message(tracker_message(**parts)).bodies)
