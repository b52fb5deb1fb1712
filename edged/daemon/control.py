"""Serves operations on the owner-only socket in the state folder, and between them its upkeep."""

import logging
import socket
import threading
from contextlib import closing, suppress

from edged.daemon.upkeep import Upkeep
from edged.operations.calls import answer
from edged.operations.registry import OPERATIONS
from edged.operations.site import Site
from edged.operations.state import SOCKET_FILE, socket_address
from sensors.errors import OUT_OF_MEMORY, is_out_of_memory
from sensors.link import Link, LinkClosed

_POLL_S = 0.2

log = logging.getLogger(__name__)


class Control:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._path = site.config.gate.state_dir / SOCKET_FILE
        self._path.unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        with socket_address(self._path.parent) as address:
            self._listener.bind(address)
        self._path.chmod(0o600)
        self._listener.listen()
        self._listener.settimeout(_POLL_S)

    def run(self, stopping: threading.Event) -> None:
        upkeep = Upkeep(self._site)
        with self._listener:
            while not stopping.is_set():
                upkeep.tend()
                with suppress(TimeoutError):
                    link = Link(self._listener.accept()[0])
                    threading.Thread(target=self._serve, args=[link], daemon=True).start()
            with suppress(OSError):
                self._path.unlink()

    def _serve(self, link: Link) -> None:
        with closing(link), suppress(LinkClosed):
            try:
                answer(self._site, link, OPERATIONS)
            except LinkClosed:
                raise
            except Exception as error:
                if is_out_of_memory(error):
                    return link.send({"error": OUT_OF_MEMORY})
                log.exception("an operation failed")
                link.send({"error": f"the daemon failed with {type(error).__name__}; see its log"})
