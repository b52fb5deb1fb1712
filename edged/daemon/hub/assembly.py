"""Assembles and starts the threads of a hub."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from edged.config.model import Config
from edged.control.server import ControlServer
from edged.daemon.hub.gates_link import GatesLink
from edged.daemon.service.console_link import console_child
from edged.daemon.service.threads import Threads
from edged.integrations.metrics import FleetState, serving_metrics
from edged.mqtt.connection import Connection
from edged.records.errors import StoreFailed
from edged.records.progress import Progress, silently
from edged.site.site import Site, own_store
from edged.store.database import Database

UPKEEP_EVERY_S = 2

log = logging.getLogger(__name__)


class RunningHub(Site):
    """Adds to a hub's site its link to the gates, without starting it."""

    def __init__(self, config: Config, database: Database) -> None:
        super().__init__(config, database, is_daemon=True)
        self.connection = Connection(config.mqtt, config.gate.id)
        self.link = GatesLink(self, self.connection)
        self.remote_calls = self.link.remote_calls


@contextmanager
def running_hub(config: Config, threads: Threads, progress: Progress = silently) -> Iterator[None]:
    """Runs a hub until the block ends or `threads` stop."""
    with ExitStack() as stack:
        site = RunningHub(config, stack.enter_context(own_store(config)))
        connection = site.connection
        stack.callback(connection.close)
        stack.callback(threads.stop)
        if config.metrics:
            fleet = FleetState(site.gates, site.roster, lambda: connection.is_up)
            stack.enter_context(serving_metrics(config.metrics, fleet))
        gallery_cache = site.gallery_cache  # It must exist before any thread asks for it.
        threads.start("gates", site.link.run)
        threads.watch("gates")
        threads.start("refit", gallery_cache.keep_fitted)
        threads.start("templates", lambda stopping: _keep_templates(site, stopping))
        threads.start("control", ControlServer(site).run)
        if config.console:
            threads.start("console", console_child(config, _log_console, lambda: None).run)
        connection.open()
        log.info("the hub is ready, with %d gates", len(site.gates.all()))
        yield


def _keep_templates(site: Site, stopping: threading.Event) -> None:
    """Rebuilds stale templates, in its own thread so that revocations go out meanwhile."""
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
