"""The process in which `edged doctor` watches one device. It never switches a relay."""

import os
import sys
import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

from edged.config.model import Config
from edged.daemon.workers.child import host
from edged.daemon.workers.door_host import INPUT_POLL_S, open_relay
from edged.daemon.workers.messages import (
    DoorInputs,
    Heartbeat,
    PackedReading,
    Report,
    WorkerLink,
)
from edged.daemon.workers.sensor_host import open_sensor
from edged.records.packing import pack_reading
from edged.relays.wiring import Wiring

_POLL_S = 0.1
_Reports = Generator[Report, None, None]


def serve(link: WorkerLink, config: Config, job: dict[str, Any]) -> None:
    os.dup2(
        sys.stderr.fileno(), sys.stdout.fileno()
    )  # Native libraries print, and --json is there.
    name = job["sensor"]
    with closing(_watch_door(config) if name is None else _watch_sensor(config, name)) as watch:
        for message in watch:
            link.send(message)


def _watch_sensor(config: Config, name: str) -> _Reports:
    if (view := config.lane.view(name)).pose_model:
        from edged.daemon.workers.stream_sensor_host import load_pose_model

        load_pose_model(view)  # without which the daemon would hold the sensor to be down
    with closing(open_sensor(config, name)) as sensor:
        yield Heartbeat()
        while True:
            reading = sensor.read(_POLL_S)
            yield PackedReading(pack_reading(reading)) if reading else Heartbeat()


def _watch_door(config: Config) -> _Reports:
    table = config.door
    assert table is not None
    with closing(open_relay(config)) as relay, closing(Wiring(table)) as wiring:
        while True:
            polled = relay.poll()
            if polled.is_on:
                raise OSError("the relay is on, so the door is released; start the gate to lock it")
            levels = wiring.levels(polled.inputs, time.monotonic())
            yield DoorInputs(dict(levels), polled.reader_fault)
            yield from polled.credentials
            time.sleep(INPUT_POLL_S if relay.is_chatty else _POLL_S)


if __name__ == "__main__":
    host(serve)
