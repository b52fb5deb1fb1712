import os
import signal
import stat
import threading
import tty
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edged.daemon.workers.messages import PackedReading
from edged.diagnostics.doctor import _Seen
from edged.diagnostics.findings import Status, admission_finding
from edged.recognition.forecast import Forecast
from edged.records.packing import pack_reading
from sensors.formats.skeleton import write_skeleton
from sensors.reader import Credential
from sensors.recording import Recording
from tests.rig import people
from tests.rig.mjpeg import MjpegCamera
from tests.rig.waiting import freeze


def examine(gate, seconds=1):
    ran = gate.edged("doctor", "--json", "--seconds", seconds)
    assert ran.status == (0 if ran.json()["ok"] else 1)
    return ran.status, {each["check"]: each for each in ran.json()["findings"]}


def statuses(findings, *checks):
    return [findings[check]["status"] for check in checks]


def sensor(name, driver, trait, keys):
    return f'[sensors.{name}]\ndriver = "{driver}"\ntrait = "{trait}"\n{keys}\n'


def replayed(name, trait, path):
    return sensor(name, "replay", trait, f'paths = ["{path}"]\nevery_seconds = 0.1')


def test_a_sound_gate_passes_with_private_snapshots_and_a_locked_door(gate):
    scan = people.save(gate.folder, 0)
    walk = gate.folder / "step.txt"
    write_skeleton(walk, Recording(people.recording("skeleton", 0, 0).frames[:5]))
    with closing(MjpegCamera(np.full((48, 64, 3), (200, 30, 30), np.uint8))) as camera:
        gate.configure(
            traits=(),
            extra=sensor("lane", "camera", "gait", f'source = "{camera.url}"')
            + replayed("portal", "mmw_body", scan)
            + replayed("body", "skeleton", walk)
            + "[access]\ntrust_clock = true",
        )
        status, found = examine(gate)
    assert status == 0, found
    assert statuses(found, "broker", "door", "clock", "sensor lane") == ["ok"] * 4
    assert "64×48" in found["sensor lane"]["detail"]
    assert "unknown" in found["admission lane + portal + body"]["detail"]
    assert gate.relay.commands == []

    paths = [Path(*found[f"sensor {name}"]["snapshots"]) for name in ("lane", "portal", "body")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}
    lane, outline, joints = (np.asarray(Image.open(path)) for path in paths)
    assert lane[0, 0] == pytest.approx((200, 30, 30), abs=3)
    assert 0 < outline.any(axis=2).mean() < 0.15, "only a thin line may be drawn of a scan"
    assert joints.any()

    gate.enroll_residents(seeds=[0])
    assert gate.edged("erase", "p0").status == 0
    assert not any(path.exists() for path in paths)


def test_each_fault_is_named_with_its_fix_and_no_password(gate):
    (gate.folder / "empty.png").touch()
    gate.relay.unplug()
    gate.broker.stop()
    with closing(MjpegCamera(np.zeros((8, 8), np.uint8), login="ann:other")) as camera:
        source = f'source = "http://ann:hush@{camera.address}/video"'
        gate.configure(
            extra=sensor("lane", "camera", "gait", source) + replayed("eye", "retina", "empty.png")
        )
        ran = gate.edged("doctor", "--seconds", 1)
    faults = dict(
        line.removeprefix("fault").strip().split(": ", 1)
        for line in ran.out.splitlines()
        if line.startswith("fault")
    )
    assert ran.status == 1
    assert faults.keys() == {"broker", "door", "sensor lane", "sensor eye"}
    assert all("; " in detail for detail in faults.values())
    assert "password" in faults["sensor lane"]
    assert "hush" not in ran.out + ran.err


@pytest.mark.parametrize("trait", ["skeleton", "depth_face"])
def test_an_ordinary_camera_is_a_fault_for_a_trait_that_it_cannot_show(gate, trait):
    with closing(MjpegCamera(np.zeros((48, 64), np.uint8))) as camera:
        gate.configure(traits=(), extra=sensor("lane", "camera", trait, f'source = "{camera.url}"'))
        status, found = examine(gate)
    assert status == 1
    assert f"`{trait}` needs" in found["sensor lane"]["detail"]


def test_a_running_daemon_is_asked_and_keeps_its_devices(gate, monkeypatch):
    gate.configure(extra=replayed("eye", "retina", "absent.png"))
    gate.enroll_residents()
    gate.start()
    gate.broker.stop()
    monkeypatch.setattr("edged.diagnostics.doctor.Child", None)
    status, found = examine(gate)
    assert status == 1
    assert statuses(found, "daemon", "door", "sensor mmw_body") == ["ok"] * 3
    assert statuses(found, "sensor eye", "broker") == ["fault"] * 2
    assert "absent.png" in found["sensor eye"]["detail"]
    assert 0 < found["admission mmw_body"]["admitted_share"] <= 1
    assert not found["admission eye"]["admitted_share"]

    freeze(gate.process.pid)
    monkeypatch.setattr("edged.diagnostics.doctor.DAEMON_WAIT_S", 0.5)
    assert "does not answer" in examine(gate)[1]["daemon"]["detail"]
    gate.process.send_signal(signal.SIGCONT)


def test_under_nine_in_ten_is_said_plainly():
    ranges = [(0.85, 0.99), (0.6, 0.95), (0.5, 0.895)]
    enough, unsure, short = (admission_finding(Forecast(("a",), *each, 50, 2)) for each in ranges)
    assert [enough.status, unsure.status, short.status] == [Status.OK, *[Status.WARNING] * 2]
    assert "may be needed" in unsure.detail
    assert "50% to 89% of residents" in short.detail
    assert "without samples, who cannot be admitted: 2" in short.detail
    assert "under 90%, so a card or a further sensor is needed" in short.detail


def test_a_pin_is_never_shown():
    seen = _Seen()
    seen.note(PackedReading(pack_reading(Credential(0, pin="9876"))))
    assert seen.presented == ["read a PIN"]


def test_a_card_that_is_presented_is_shown(gate):
    master, slave = os.openpty()
    tty.setraw(slave)
    gate.configure((), extra=f'[sensors.cards]\ndriver = "serial"\nport = "{os.ttyname(slave)}"')
    done = threading.Event()

    def present():
        while not done.wait(0.4):
            os.write(master, b"12345\r\n")

    presenting = threading.Thread(target=present)
    presenting.start()
    try:
        status, found = examine(gate, seconds=2)
    finally:
        done.set()
        presenting.join()
        os.close(master)
        os.close(slave)
    assert status == 0
    assert found["sensor cards"]["detail"] == "read card 12345"
