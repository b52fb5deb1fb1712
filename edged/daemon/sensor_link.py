"""The daemon's end of a sensor's process."""

from collections.abc import Callable
from typing import Any

from edged.config.model import Config
from edged.daemon.child import Child
from edged.daemon.hosting import job_for
from edged.daemon.monitor import Monitor
from sensors.packing import Reading, unpack_reading

SILENCE_S = 10
LONGEST_RETRY_S = 10


def sensor_child(
    config: Config, name: str, monitor: Monitor, deliver: Callable[[str, Reading], None]
) -> Child:
    def on_message(message: dict[str, Any]) -> None:
        if packed := message.get("reading"):
            deliver(name, unpack_reading(packed))

    return Child(
        "edged.daemon.sensor_host",
        lambda: job_for(config, sensor=name),
        on_message,
        lambda fault: monitor.report("sensor", fault, name),
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )
