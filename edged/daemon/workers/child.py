"""Keeps one child process running: a device's native code may hang or crash at any time."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from edged.ipc.link import Link, LinkClosed

START_DEADLINE_S = 30
FIRST_RETRY_S = 0.1
STEADY_S = 10  # a child that ran this long starts its back-off anew
EXIT_WAIT_S = 2
_POLL_S = 0.2


class Child:
    """Runs `python -m module`, hands it `job`, and passes on what it says.

    `on_fault` gets None when the child starts working and the cause when it stops.
    """

    def __init__(
        self,
        module: str,
        job: Callable[[], Mapping[str, Any]],
        on_message: Callable[[dict[str, Any]], None],
        on_fault: Callable[[str | None], None],
        *,
        silence_s: float,
        longest_retry_s: float,
    ) -> None:
        self.tried = threading.Event()  # the first start has succeeded or failed
        self.heard = 0  # how often it has spoken, if only to say that its device is lost
        self.exit_status: int | None = None  # of its last process; None while one runs
        self._module = module
        self._job = job
        self._on_message = on_message
        self._on_fault = on_fault
        self._silence_s = silence_s
        self._longest_retry_s = longest_retry_s
        self._link: Link | None = None
        self._sending = threading.Lock()

    def offer(self, message: Any) -> bool:
        """Whether a working child was handed it. Nothing is kept for its successor."""
        with self._sending, suppress(LinkClosed):
            return self._link is not None and self._link.offer(message)
        return False

    def run(self, stopping: threading.Event) -> None:
        retry_s = FIRST_RETRY_S
        while True:
            started_s = time.monotonic()
            fault = self._run_once(stopping)
            if stopping.is_set():
                return
            self._on_fault(fault)
            self.tried.set()
            retry_s = FIRST_RETRY_S if time.monotonic() - started_s > STEADY_S else retry_s
            if stopping.wait(retry_s):
                return
            retry_s = min(2 * retry_s, self._longest_retry_s)

    def _run_once(self, stopping: threading.Event) -> str:
        self.exit_status = None
        ours, theirs = socket.socketpair()
        with theirs:
            # Its own session keeps a terminal's Ctrl-C and Ctrl-Z for the daemon alone.
            command = [sys.executable, "-P", "-m", self._module]
            process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)
        link = Link(ours, self._silence_s)
        try:
            link.send(self._job())
            return self._listen(link, stopping)
        except LinkClosed:
            return "its process stopped"
        except MemoryError:  # one large sample must not stop the gate
            return "there was not enough memory for what it sent"
        finally:
            with self._sending:
                self._link = None
                link.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_WAIT_S if stopping.is_set() else _POLL_S)
            process.kill()
            self.exit_status = process.wait()

    def _listen(self, link: Link, stopping: threading.Event) -> str:
        deadline_s = time.monotonic() + START_DEADLINE_S
        while not stopping.is_set():
            if not link.ready(_POLL_S):
                if time.monotonic() > deadline_s and not link.ready(0):
                    return "it stopped responding"
                continue
            message = link.receive()
            self.heard += 1
            if "lost" in message:
                return str(message["lost"])
            if self._link is None:
                self._link = link
                self._on_fault(None)
                self.tried.set()
            self._on_message(message)
            deadline_s = time.monotonic() + self._silence_s
        return "stopping"
