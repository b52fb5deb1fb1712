"""Runs the process in which `edged doctor` watches one device. It never switches a relay."""

import os
import sys
import time
from contextlib import closing
from typing import Any

from edged.config.model import Config
from edged.daemon.workers.child import host
from edged.daemon.workers.door_host import INPUT_POLL_S, open_relay
from edged.daemon.workers.messages import DoorInputs, Heartbeat, PackedReading, WorkerLink
from edged.daemon.workers.sensor_host import open_sensor
from edged.records.packing import pack_reading
from edged.relays.wiring import Wiring

_POLL_S = 0.1


def serve(link: WorkerLink, config: Config, job: dict[str, Any]) -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Native code must not print into --json.
    if (name := job["sensor"]) is None:
        _watch_door(link, config)
    else:
        _watch_sensor(link, config, name)


def _watch_sensor(link: WorkerLink, config: Config, name: str) -> None:
    if (view := config.lane.view(name)).pose_model:
        from edged.daemon.workers.stream_sensor_host import load_pose_model

        load_pose_model(view)  # without which the daemon would hold the sensor to be down
    with closing(open_sensor(config, name)) as sensor:
        link.send(Heartbeat())
        while True:
            reading = sensor.read(_POLL_S)
            link.send(PackedReading(pack_reading(reading)) if reading else Heartbeat())


def _watch_door(link: WorkerLink, config: Config) -> None:
    table = config.door
    assert table is not None
    with closing(open_relay(config)) as relay, closing(Wiring(table)) as wiring:
        while True:
            polled = relay.poll()
            if polled.is_on:
                raise OSError("the relay is on, so the door is released; start the gate to lock it")
            levels = wiring.levels(polled.inputs, time.monotonic())
            link.send(DoorInputs(dict(levels), polled.reader_fault))
            for credential in polled.credentials:
                link.send(credential)
            time.sleep(INPUT_POLL_S if relay.is_chatty else _POLL_S)


if __name__ == "__main__":
    host(serve)
