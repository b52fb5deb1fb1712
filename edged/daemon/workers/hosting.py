"""What the door's and the sensors' processes have in common."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from edged.config.job import config_of
from edged.config.model import Config
from edged.daemon.workers.messages import DeviceLost, Job, WorkerLink
from edged.ipc.link import LinkClosed
from sensors.broker import Broker, Connect
from sensors.errors import SensorLost


def host(serve: Callable[[WorkerLink, Config, dict[str, Any]], None]) -> None:
    """A child's main. It ends when its device or the daemon is lost, and says why if it can."""
    exit_on_signals(signal.SIGHUP)
    with suppress(LinkClosed):
        link = WorkerLink.to_parent()
        job = cast(Job, link.receive()).values
        config = config_of(job)
        try:
            serve(link, config, job)
        except (SensorLost, OSError) as error:
            link.offer(DeviceLost(str(error)))


def connector(config: Config) -> Connect:
    def connect() -> Broker:
        from edged.mqtt.line import BrokerLine

        return BrokerLine(config.mqtt)

    return connect


def exit_on_signals(*more: signal.Signals) -> None:
    """SIGTERM, SIGINT and these unwind the main thread, and end the process with status 0."""
    for number in (signal.SIGTERM, signal.SIGINT, *more):
        signal.signal(number, lambda *_: sys.exit())
