"""Serves operations on the owner-only socket in the state folder, and between them its upkeep."""

import logging
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from edged.control.registry import OPERATIONS, Operation
from edged.ipc.link import Link, LinkClosed
from edged.records.actor import acting_as
from edged.records.errors import OperatorError, Unavailable
from edged.site.site import Site
from edged.site.state_folder import SOCKET_FILE, socket_address
from edged.site.upkeep import Upkeep
from sensors.errors import OUT_OF_MEMORY, is_out_of_memory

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


_CALLER_SILENCE_S = 300


def answer(site: Site, link: Link, operations: Mapping[str, Operation]) -> None:
    """The daemon's side of one call."""
    request = _next_message(link)
    stream = [_items(link)] if request["streamed"] else []
    try:
        if request["name"] not in operations:
            raise Unavailable("the running daemon is older than this command; restart it")
        operation = operations[request["name"]]
        with acting_as(request.get("by")):
            result = operation(site, *stream, *request["args"], **request["kwargs"])
    except OperatorError as error:
        link.send({"error": str(error), "kind": error.kind})
    else:
        link.send({"result": result})


def _items(link: Link) -> Iterator[Any]:
    while message := _next_message(link):
        yield message["item"]


def _next_message(link: Link) -> Any:
    if not link.ready(_CALLER_SILENCE_S):
        raise LinkClosed
    return link.receive()
