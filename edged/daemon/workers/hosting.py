"""Starts and ends a child process, from the child's side."""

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
    """Runs a child's `serve` until its device or the daemon is lost, and says why if it can."""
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
    """Returns a function by which a driver connects to the broker."""

    def connect() -> Broker:
        from edged.mqtt.line import BrokerLine

        return BrokerLine(config.mqtt)

    return connect


def exit_on_signals(*more: signal.Signals) -> None:
    """Makes SIGTERM, SIGINT and these unwind the main thread and exit with status 0."""
    for number in (signal.SIGTERM, signal.SIGINT, *more):
        signal.signal(number, lambda *_: sys.exit())
