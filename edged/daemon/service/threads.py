"""The daemon's threads live and die together: a gate with half its parts must not run on."""

import logging
import threading
from collections.abc import Callable

JOIN_WAIT_S = 5

log = logging.getLogger(__name__)


class _Stopping(threading.Event):
    """Every loop asks it once a turn, so the count of a thread's questions is its pulse."""

    def __init__(self) -> None:
        super().__init__()
        self.turns: dict[str, int] = {}  # of watched threads, by name

    def is_set(self) -> bool:
        if (name := threading.current_thread().name) in self.turns:
            self.turns[name] += 1
        return super().is_set()


class Threads:
    def __init__(self) -> None:
        self.stopping = _Stopping()
        self.failure: str | None = None
        # For the watchdog: by name, a count that grows for as long as that part is alive.
        self.pulses: dict[str, Callable[[], int]] = {}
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

    def watch(self, name: str) -> None:
        """The watchdog is fed only while this thread keeps asking `stopping.is_set()`."""
        self.stopping.turns[name] = 0
        self.pulses[name] = lambda: self.stopping.turns[name]

    def stop(self, awaited: str | None = None) -> None:
        """Tells every thread to stop, and waits for the named one, or else for all."""
        self.stopping.set()
        for thread in self._threads:
            if awaited in (None, thread.name):
                thread.join(JOIN_WAIT_S)
