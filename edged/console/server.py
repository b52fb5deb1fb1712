"""Serves the pages over HTTP or TLS."""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from edged.config.console import ConsoleSettings
from edged.config.model import Config
from edged.console.app import make_app

THREADS = 8
MOST_HEADER_BYTES = 65536


def start_server(config: Config, settings: ConsoleSettings) -> threading.Thread:
    """Returns the server's thread once it listens. Raises OSError with the cause if it cannot."""
    server = wsgi.Server(settings.address, paced(make_app(config)), THREADS, server_name="edged")
    server.max_request_header_size = MOST_HEADER_BYTES
    if settings.cert_file:
        settings.check_certificate()
        server.ssl_adapter = BuiltinSSLAdapter(str(settings.cert_file), str(settings.key_file))
    listening: Future[None] = Future()

    def run() -> None:
        try:
            server.prepare()
        except OSError as error:
            listening.set_exception(OSError(f"cannot listen on {settings.listen}: {error}"))
        else:
            listening.set_result(None)
            server.serve()

    # Its workers are then daemon threads too, so no request can keep the process alive.
    serving = threading.Thread(target=run, daemon=True)
    serving.start()
    listening.result()
    return serving


PAGES_A_SECOND = 10
_NEVER_KEPT_WAITING = ("/door", "/static/")


def paced(app: WSGIApplication) -> WSGIApplication:
    """Bounds the work that browsers can cause the daemon, however many ask and however fast."""
    turn = threading.Lock()
    next_s = 0.0

    def in_turn(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        nonlocal next_s
        if not environ["PATH_INFO"].startswith(_NEVER_KEPT_WAITING):
            with turn:
                wait_s = max(next_s - (now_s := time.monotonic()), 0)
                next_s = now_s + wait_s + 1 / PAGES_A_SECOND
            time.sleep(wait_s)
        return app(environ, start_response)

    return in_turn
