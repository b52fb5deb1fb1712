"""The process that one sensor driver runs in."""

from contextlib import closing
from typing import Any

from edged.config.drivers import SENSORS
from edged.config.load import open_driver
from edged.config.model import Config
from edged.daemon.workers.hosting import connector, host
from edged.ipc.link import Link
from edged.records.packing import pack_reading
from edged.records.sample import medium_of
from sensors.contract import Output, Sensor, Surroundings
from sensors.formats.read import load_decoder
from sensors.reader import Prompt

HEARTBEAT_S = 0.5
READER_POLL_S = 0.1  # how long a prompt may wait


def serve(link: Link, config: Config, job: dict[str, Any]) -> None:
    table = config.sensors[job["sensor"]]
    driver, settings = open_driver(config, SENSORS, table)
    medium = medium_of(table.traits[0]) if table.traits else None
    if medium:
        load_decoder(medium)
    sensor: Sensor = driver(settings, Surroundings(medium, connector(config), job["delivered"]))
    wait_s = READER_POLL_S if sensor.output(settings) is Output.CREDENTIALS else HEARTBEAT_S
    with closing(sensor):
        link.send({})
        while True:
            reading = sensor.read(wait_s)
            link.send({"reading": pack_reading(reading)} if reading else {})
            while link.ready(0):
                sensor.show(Prompt(link.receive()["show"]))


if __name__ == "__main__":
    host(serve)
