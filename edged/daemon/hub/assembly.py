"""Wires the hub together and runs it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from edged.config.model import Config
from edged.control.server import Control
from edged.daemon.hub.gates_link import GatesLink
from edged.daemon.service.console_link import console_child
from edged.daemon.service.threads import Threads
from edged.integrations.metrics import FleetState, serving_metrics
from edged.mqtt.connection import Connection
from edged.records.errors import StoreFailed
from edged.records.progress import Progress, silently
from edged.site.site import Site, own_site

UPKEEP_EVERY_S = 2

log = logging.getLogger(__name__)


@contextmanager
def running_hub(config: Config, threads: Threads, progress: Progress = silently) -> Iterator[None]:
    """Serving its gates on entry, until the block ends or `threads` are stopping."""
    with ExitStack() as stack:
        site = stack.enter_context(own_site(config))
        connection = Connection(config.mqtt, config.gate.id)
        stack.callback(connection.close)
        link = GatesLink(site, connection)
        stack.callback(threads.stop)
        if config.metrics:
            fleet = FleetState(site.gates, site.roster, lambda: connection.is_up)
            stack.enter_context(serving_metrics(config.metrics, fleet))
        site.gallery_cache.is_live = True
        threads.start("gates", link.run)
        threads.watch("gates")
        threads.start("refit", site.gallery_cache.keep_fitted)
        threads.start("templates", lambda stopping: _keep_templates(site, stopping))
        threads.start("control", Control(site).run)
        if config.console:
            threads.start("console", console_child(config, _log_console, lambda: None).run)
        connection.open()
        log.info("the hub is ready, with %d gates", len(site.gates.all()))
        yield


def _keep_templates(site: Site, stopping: threading.Event) -> None:
    """In a thread of its own, so that revocations go out while an upgrade rebuilds everyone."""
    served = None
    while not stopping.is_set():
        try:
            if (wanted := (site.gates.stamps_in_use(), site.journal.epoch)) != served:
                site.gallery_cache.rebuild()
                served = wanted
        except StoreFailed as error:
            log.error("the templates were not rebuilt: %s", error)
        stopping.wait(UPKEEP_EVERY_S)


def _log_console(fault: str | None) -> None:
    if fault:
        log.error("the console is down: %s", fault)
