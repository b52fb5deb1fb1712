"""The process in which `edged doctor` watches one device. It never switches a relay."""

import os
import sys
import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

from edged.config.drivers import SENSORS
from edged.config.load import open_driver
from edged.config.model import Config
from edged.daemon.workers.door_host import INPUT_POLL_S, open_relay
from edged.daemon.workers.hosting import connector, host
from edged.ipc.link import Link
from edged.records.packing import pack_reading
from edged.records.sample import medium_of
from edged.relays.wiring import Wiring
from sensors.contract import Surroundings

_POLL_S = 0.1
_Messages = Generator[dict[str, Any], None, None]


def serve(link: Link, config: Config, job: dict[str, Any]) -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # native libraries print, and --json is there
    name = job["sensor"]
    with closing(_watch_door(config) if name is None else _watch_sensor(config, name)) as watch:
        for message in watch:
            link.send(message)


def _watch_sensor(config: Config, name: str) -> _Messages:
    table = config.sensors[name]
    if (view := config.lane.view(name)).pose_model:
        from edged.daemon.workers.stream_sensor_host import load_pose_model

        load_pose_model(view)  # without which the daemon would hold the sensor to be down
    driver, settings = open_driver(config, SENSORS, table)
    medium = medium_of(table.traits[0]) if table.traits else None
    with closing(driver(settings, Surroundings(medium, connector(config)))) as sensor:
        yield {}
        while True:
            reading = sensor.read(_POLL_S)
            yield {"reading": pack_reading(reading)} if reading else {}


def _watch_door(config: Config) -> _Messages:
    table = config.door
    assert table is not None
    with closing(open_relay(config)) as relay, closing(Wiring(table)) as wiring:
        while True:
            polled = relay.poll()
            if polled.is_on:
                raise OSError("the relay is on, so the door is released; start the gate to lock it")
            levels = wiring.levels(polled.inputs, time.monotonic())
            yield {"inputs": levels, "reader_fault": polled.reader_fault}
            yield from ({"reading": pack_reading(each)} for each in polled.credentials)
            time.sleep(INPUT_POLL_S if relay.is_chatty else _POLL_S)


if __name__ == "__main__":
    host(serve)
