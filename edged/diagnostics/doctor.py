"""Runs the checks in turn. The devices are tried at once, each in a process that can be killed."""

import sys
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2

from edged.config.load import SENSORS, open_driver
from edged.config.model import Config, job_for
from edged.control.client import call, read
from edged.control.door_command import command_key
from edged.daemon.gate.sensor_link import SILENCE_S
from edged.daemon.workers.child import Child
from edged.daemon.workers.messages import DoorInputs, PackedReading, Report
from edged.diagnostics import findings as checks
from edged.diagnostics.findings import Finding, Status, fault_finding
from edged.lane.pictures import draw_plane, planes_of
from edged.operations import status
from edged.records.errors import OperatorError, Unusable
from edged.records.packing import unpack_reading
from edged.records.trait import Trait
from edged.site.site import DaemonRunning, own_site
from edged.store.files import SNAPSHOTS, delete_snapshots, write_secret
from edged.vision.arrays import Array
from sensors.contract import Output
from sensors.frame import Frame, LiveFrame, Plane
from sensors.reader import Credential

DAEMON_WAIT_S = 15
_HOST = "edged.diagnostics.device_host"
_FREEZING_K = 273.15


@dataclass
class _Seen:
    """Collects what one device reported while it was watched."""

    fault: str = ""
    reader_fault: str | None = None  # of one on the relay's bus
    count: int = 0
    last: Frame | LiveFrame | None = None
    presented: list[str] = field(default_factory=list)
    inputs: dict[str, bool] = field(default_factory=dict)

    def note(self, report: Report) -> None:
        reading = unpack_reading(report.packed) if isinstance(report, PackedReading) else report
        if isinstance(reading, DoorInputs):
            self.inputs |= reading.levels
            self.reader_fault = reading.reader_fault
        elif isinstance(reading, Credential):
            shown = f"read card {reading.card}" if reading.card else "read a PIN"
            if shown not in self.presented:
                self.presented.append(shown)
        elif isinstance(reading, Frame) or (isinstance(reading, LiveFrame) and reading.planes):
            self.count, self.last = self.count + 1, reading


def all_findings(config: Config, seconds: float) -> Iterator[Finding]:
    """Yields each finding as it is made. A running daemon is asked about its devices instead."""
    yield checks.broker_finding(config)
    try:
        with own_site(config):
            if sys.stderr.isatty():
                print(f"Watching for {seconds:g} s: show a card or a sample now.", file=sys.stderr)
            yield from _device_findings(config, seconds)
    except DaemonRunning:
        if (health := _daemon_health(config)) is None:
            yield fault_finding("daemon", "does not answer; restart it")
            return
        yield from checks.daemon_findings(config, health)
    yield checks.clock_finding(call(config, status.is_clock_trusted))
    yield from map(checks.admission_finding, read(config, status.forecast_admission))


def _daemon_health(config: Config) -> dict[str, Any] | None:
    """Asks in a thread, since a frozen daemon accepts the connection and never answers."""
    answers = []

    def ask() -> None:
        with suppress(OperatorError):
            answers.append(call(config, status.daemon_health))

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(DAEMON_WAIT_S)
    return answers[0] if answers else None


def _device_findings(config: Config, seconds: float) -> list[Finding]:
    """Returns a finding for each device. The caller owns the state folder, so no daemon runs."""
    delete_snapshots(config.gate.state_dir)
    names: list[str | None] = [*config.sensors]
    if config.door and not config.access.observe:
        command_key(config)  # A remote door's driver signs with it.
        names.append(None)
    with ThreadPoolExecutor(len(names) or 1) as pool:
        watched = pool.map(lambda name: _watch(config, name, seconds), names)
    return [
        _door_finding(seen) if name is None else _sensor_finding(config, name, seen, seconds)
        for name, seen in zip(names, watched, strict=True)
    ]


def _watch(config: Config, sensor: str | None, seconds: float) -> _Seen:
    """Watches a sensor, or the door if `sensor` is None, for this long."""
    seen, done = _Seen(), threading.Event()
    opened_s = 0.0

    def on_fault(fault: str | None) -> None:
        nonlocal opened_s
        opened_s, seen.fault = time.monotonic(), fault or ""
        if fault:
            done.set()

    def on_report(report: Report) -> None:
        seen.note(report)
        if time.monotonic() - opened_s > seconds:
            done.set()

    job = partial(job_for, config, sensor=sensor)
    Child(_HOST, job, on_report, on_fault, SILENCE_S, longest_retry_s=0).run(done)
    return seen


def _door_finding(seen: _Seen) -> Finding:
    if fault := seen.fault or seen.reader_fault:
        return fault_finding("door", fault)
    inputs = [f"{name} is {'active' if on else 'inactive'}" for name, on in seen.inputs.items()]
    detail = "; ".join(["the relay can be reached; it was not switched", *inputs, *seen.presented])
    return Finding("door", Status.OK, detail)


def _sensor_finding(config: Config, name: str, seen: _Seen, seconds: float) -> Finding:
    check, table = f"sensor {name}", config.sensors[name]
    driver, settings = open_driver(config, SENSORS, table)
    output = driver.output(settings)
    if seen.fault:
        return fault_finding(check, seen.fault)
    if output is Output.CREDENTIALS:
        return Finding(check, Status.OK, "; ".join(seen.presented) or "ready; no card was shown")
    if seen.last is None:
        if output is Output.SAMPLES:
            return Finding(check, Status.OK, f"ready; no sample came in {seconds:g} s")
        return Finding(check, Status.FAULT, "gave no picture; try --seconds 15 to learn why")
    if isinstance(seen.last, Frame) and seen.last.problem:
        return Finding(check, Status.FAULT, f"{seen.last.problem}; check what writes its samples")
    planes = planes_of(seen.last, table.traits)
    if mismatch := _mismatch(planes, table.traits):
        return Finding(check, Status.FAULT, f"{mismatch}; correct its `trait` or its `driver`")
    snapshots = save_snapshots(config.gate.state_dir / SNAPSHOTS, name, planes, table.traits)
    rate = f"{seen.count / seconds:.0f} frames a second"
    details = [rate if output is Output.STREAM else "a sample came"]
    details += [_described(plane, pixels) for plane, pixels in planes.items()]
    if Trait.MMW_BODY in table.traits and not snapshots:
        details.append("no body to outline")
    return Finding(check, Status.OK, "; ".join(details), snapshots)


def _mismatch(planes: Mapping[str, Any], traits: Collection[Trait]) -> str:
    """Returns why an ordinary camera's pictures can never show these traits, or else ""."""
    if Plane.DEPTH in planes or Plane.BODIES in planes:
        return ""
    if Trait.SKELETON in traits:
        return "gives pictures, and `skeleton` needs joints or depth"
    if Trait.DEPTH_FACE in traits and all(each.itemsize == 1 for each in planes.values()):
        return "gives 8-bit pictures, and `depth_face` needs millimetres"
    return ""


def _described(plane: str, pixels: Any) -> str:
    if plane == Plane.BODIES:
        return f"bodies: {len(pixels)}"
    size = f"{pixels.shape[1]}×{pixels.shape[0]}"
    if plane == Plane.CENTIKELVIN:
        low, high = pixels.min() / 100 - _FREEZING_K, pixels.max() / 100 - _FREEZING_K
        return f"{size}, {low:.1f} to {high:.1f} °C"
    return f"{plane} {size}"


def save_snapshots(
    folder: Path, sensor: str, planes: Mapping[str, Array], traits: Collection[Trait]
) -> tuple[str, ...]:
    """Saves a picture of each plane that can be drawn, and returns the files' paths."""
    saved = []
    for plane, pixels in planes.items():
        try:
            picture = draw_plane(plane, pixels, traits)
        except Unusable:
            continue
        folder.mkdir(mode=0o700, exist_ok=True)
        path = folder / f"{quote(sensor, safe='')}-{plane}.png"
        write_secret(path, cv2.imencode(".png", picture[..., ::-1])[1].tobytes())
        saved.append(str(path))
    return tuple(saved)
