"""Supervises the sensors' processes, and queues what they deliver for the deciding thread."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from edged.config.drivers import SENSORS
from edged.config.job import job_for
from edged.config.load import open_driver
from edged.config.model import Config
from edged.daemon.gate.monitor import Monitor
from edged.daemon.workers.child import Child
from edged.daemon.workers.messages import (
    PackedReading,
    PackedSighting,
    Report,
)
from edged.lane.sighting import Sighting, unpack_sighting
from edged.records.packing import Reading, unpack_reading
from sensors.contract import Output

SILENCE_S = 10
LONGEST_RETRY_S = 10
MAX_WAITING = 128  # over a second of three streams' sightings
_POLL_S = 0.1

Delivery = Reading | Sighting
Deliver = Callable[[str, Delivery], None]


class Deliveries:
    """The queue from the sensors and readers to the deciding thread."""

    def __init__(self, stopping: threading.Event) -> None:
        self.waiting: queue.Queue[tuple[str, Delivery, float]] = queue.Queue(MAX_WAITING)
        self._stopping = stopping
        self._is_open = False

    def open(self) -> None:
        """Starts queueing. Cards that the door's reader sends while the gallery loads are lost."""
        self._is_open = True

    def put(self, sensor: str, delivery: Delivery) -> None:
        """Waits while the queue is full, which holds the sensor back, until the gate stops."""
        timed = sensor, delivery, time.monotonic()
        while self._is_open and not self._stopping.is_set():
            with suppress(queue.Full):
                self.waiting.put(timed, timeout=_POLL_S)
                return


def is_stream(config: Config, name: str) -> bool:
    driver, settings = open_driver(config, SENSORS, config.sensors[name])
    return driver.output(settings) is Output.STREAM


def sensor_child(config: Config, name: str, monitor: Monitor, deliver: Deliver) -> Child:
    """Returns the supervisor of a sensor's process, which has yet to be run."""
    delivered = 0

    def on_report(report: Report) -> None:
        nonlocal delivered
        if isinstance(report, PackedReading):
            delivered += 1
            deliver(name, unpack_reading(report.packed))
        elif isinstance(report, PackedSighting):
            deliver(name, unpack_sighting(report.packed))

    module = "stream_sensor_host" if is_stream(config, name) else "sensor_host"
    return Child(
        f"edged.daemon.workers.{module}",
        lambda: job_for(config, sensor=name, delivered=delivered),
        on_report,
        lambda fault: monitor.report("sensor", fault, name),
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )
