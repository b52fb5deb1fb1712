"""Bounds the work that browsers can cause the daemon, however many ask and however fast."""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

PAGES_A_SECOND = 10
_NEVER_KEPT_WAITING = ("/door", "/static/")


def paced(app: WSGIApplication) -> WSGIApplication:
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
