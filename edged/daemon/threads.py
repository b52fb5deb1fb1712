"""The daemon's threads live and die together: a gate with half its parts must not run on."""

import logging
import threading
from collections.abc import Callable

JOIN_WAIT_S = 5

log = logging.getLogger(__name__)


class Threads:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.failure: str | None = None
        self._threads: list[threading.Thread] = []

    def start(self, name: str, work: Callable[[threading.Event], None]) -> None:
        """`work` returns once the event it is given is set."""

        def guarded() -> None:
            try:
                work(self.stopping)
            except Exception as error:
                if not self.stopping.is_set():
                    log.exception("%s failed", name)
                    self.failure = f"{name} failed: {error}"
                self.stopping.set()

        self._threads.append(threading.Thread(target=guarded, name=name, daemon=True))
        self._threads[-1].start()

    def stop(self) -> None:
        self.stopping.set()
        for thread in self._threads:
            thread.join(JOIN_WAIT_S)
