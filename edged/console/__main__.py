"""The console's process. The daemon starts it, restarts it, and never waits for it."""

import os
import ssl
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from edged.config.console import ConsoleSettings
from edged.config.model import Config
from edged.console.app import make_app
from edged.console.pace import paced
from edged.daemon.hosting import host
from sensors.link import Link

NICENESS = 10  # a tenth of a contended core: little, but a lockdown still gets through
THREADS = 8
MOST_HEADER_BYTES = 65536
_BEAT_S = 1


def serve(link: Link, config: Config, job: dict[str, Any]) -> None:
    assert config.console is not None
    _yield_to_the_gate()
    server = _server(config, config.console)
    listening: Future[None] = Future()

    def run() -> None:
        try:
            server.prepare()
        except OSError as error:
            listening.set_exception(OSError(f"cannot listen: {error}"))
        else:
            listening.set_result(None)
            server.serve()

    # Its workers are then daemon threads too, so no request can keep this process alive.
    serving = threading.Thread(target=run, daemon=True)
    serving.start()
    listening.result()
    while serving.is_alive():
        link.send({})
        if link.ready(_BEAT_S):
            link.receive()


def _server(config: Config, settings: ConsoleSettings) -> wsgi.Server:
    server = wsgi.Server(settings.address, paced(make_app(config)), THREADS, server_name="edged")
    server.max_request_header_size = MOST_HEADER_BYTES
    if settings.cert_file:
        try:
            server.ssl_adapter = BuiltinSSLAdapter(str(settings.cert_file), str(settings.key_file))
        except ssl.SSLError:
            raise OSError("cert_file and key_file should be a matching pair in PEM") from None
    return server


def _yield_to_the_gate() -> None:
    os.nice(NICENESS)
    # Where the kernel schedules each session as a group, only the group's niceness counts.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


if __name__ == "__main__":
    host(serve)
