"""Starts and stops the daemon's threads together, as half a gate must not run on."""

import logging
import threading
from collections.abc import Callable

JOIN_WAIT_S = 5

log = logging.getLogger(__name__)


class _Stopping(threading.Event):
    """Signals the stop, and counts each watched thread's checks of it as a sign of progress."""

    def __init__(self) -> None:
        super().__init__()
        self.turns: dict[str, int] = {}  # of watched threads, by name

    def is_set(self) -> bool:
        if (name := threading.current_thread().name) in self.turns:
            self.turns[name] += 1
        return super().is_set()


class Threads:
    """Runs a group of threads, in which the failure of one stops them all."""

    def __init__(self) -> None:
        self.stopping = _Stopping()
        self.failure: str | None = None
        # The watchdog reads these counts, each of which grows while its part is alive.
        self.progress_counts: dict[str, Callable[[], int]] = {}
        self._threads: list[threading.Thread] = []

    def start(self, name: str, work: Callable[[threading.Event], None]) -> None:
        """Starts a thread. `work` must return once the event that it is given is set."""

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

    def watch(self, name: str) -> None:
        """Has the watchdog fed only while this thread keeps calling `stopping.is_set()`."""
        self.stopping.turns[name] = 0
        self.progress_counts[name] = lambda: self.stopping.turns[name]

    def stop(self, awaited: str | None = None) -> None:
        """Tells every thread to stop, and waits for the named one, or else for all."""
        self.stopping.set()
        for thread in self._threads:
            if awaited in (None, thread.name):
                thread.join(JOIN_WAIT_S)
