"""The daemon's end of a sensor's process."""

from collections.abc import Callable
from typing import Any

from edged.config.model import Config
from edged.daemon.child import Child
from edged.daemon.monitor import Monitor
from edged.records.sample import medium_of
from sensors.frame import Frame
from sensors.packing import unpack_recording

SILENCE_S = 10
LONGEST_RETRY_S = 10


def sensor_child(
    config: Config, name: str, monitor: Monitor, deliver: Callable[[str, Frame], None]
) -> Child:
    table = config.sensors[name]
    job = {
        "driver": table.driver,
        "keys": table.driver_keys,
        "folder": str(config.folder),
        "medium": str(medium_of(table.trait)),
    }

    def on_message(message: dict[str, Any]) -> None:
        if fields := message.get("frame"):
            packed = fields["recording"]
            deliver(name, Frame(**fields | {"recording": packed and unpack_recording(packed)}))

    return Child(
        "sensors.host",
        job,
        on_message,
        lambda fault: monitor.report("sensor", fault, name),
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )
