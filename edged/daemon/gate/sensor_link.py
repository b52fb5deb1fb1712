"""The daemon's end of a sensor's process."""

from collections.abc import Callable
from typing import Any

from edged.config.drivers import SENSORS
from edged.config.job import job_for
from edged.config.load import open_driver
from edged.config.model import Config
from edged.daemon.gate.monitor import Monitor
from edged.daemon.workers.child import Child
from edged.lane.sighting import Sighting, unpack_sighting
from edged.records.packing import Reading, unpack_reading
from sensors.contract import Output

SILENCE_S = 10
LONGEST_RETRY_S = 10

Delivery = Reading | Sighting


def is_stream(config: Config, name: str) -> bool:
    driver, settings = open_driver(config, SENSORS, config.sensors[name])
    return driver.output(settings) is Output.STREAM


def sensor_child(
    config: Config, name: str, monitor: Monitor, deliver: Callable[[str, Delivery], None]
) -> Child:
    delivered = 0

    def on_message(message: dict[str, Any]) -> None:
        nonlocal delivered
        if packed := message.get("reading"):
            delivered += 1
            deliver(name, unpack_reading(packed))
        elif packed := message.get("sighting"):
            deliver(name, unpack_sighting(packed))

    return Child(
        f"edged.daemon.workers.{'stream_' * is_stream(config, name)}sensor_host",
        lambda: job_for(config, sensor=name, delivered=delivered),
        on_message,
        lambda fault: monitor.report("sensor", fault, name),
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )
