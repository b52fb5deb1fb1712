"""Tells systemd how the daemon is doing and logs to its journal, if systemd started it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

EXTENSION_S = 180  # longer than any idle wait while starting: for the state folder, for a device
EXTEND_EVERY_S = 10
BUSY_SHARE = 0.05  # of one core; a start that uses less is waiting, not working
FEEDS_PER_TIMEOUT = 4

log = logging.getLogger(__name__)


def notify(*states: str) -> None:
    if "NOTIFY_SOCKET" not in os.environ:
        return
    try:
        from systemd import daemon
    except ImportError:
        log.error("systemd waits to hear from edged, which needs its `systemd` extra for that")
        return
    # A listener that has gone is no reason to stop the gate.
    with suppress(OSError):
        daemon.notify("\n".join(state.replace("\n", " ") for state in states))


@contextmanager
def extended_while_busy() -> Iterator[None]:
    """Extends the start's timeout while the CPU is busy, so that only a hang times out."""
    extension = f"EXTEND_TIMEOUT_USEC={EXTENSION_S * 1_000_000}"
    done = threading.Event()

    def extend() -> None:
        used_s = time.process_time()
        while not done.wait(EXTEND_EVERY_S):
            before_s, used_s = used_s, time.process_time()
            if used_s - before_s > BUSY_SHARE * EXTEND_EVERY_S:
                notify(extension)

    notify(extension)
    threading.Thread(target=extend, name="starting", daemon=True).start()
    try:
        yield
    finally:
        done.set()


class Watchdog:
    """Feeds systemd's watchdog only if every watched part has made progress since last time."""

    def __init__(self, progress_counts: Mapping[str, Callable[[], int]], now_s: float) -> None:
        self._timeout_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
        self._progress_counts = progress_counts
        self._fed_s, self._fed_at = now_s, self._counts()
        self._has_warned = False

    def feed(self, now_s: float) -> None:
        unfed_s = now_s - self._fed_s
        if not self._timeout_s or unfed_s < self._timeout_s / FEEDS_PER_TIMEOUT:
            return
        counts = self._counts()
        stalled = [name for name, count in counts.items() if count == self._fed_at.get(name)]
        if not stalled:
            notify("WATCHDOG=1")
            self._fed_s, self._fed_at, self._has_warned = now_s, counts, False
        elif unfed_s > self._timeout_s / 2 and not self._has_warned:
            log.error("no sign of life from: %s; the watchdog is not fed", ", ".join(stalled))
            self._has_warned = True

    def _counts(self) -> dict[str, int]:
        return {name: count() for name, count in self._progress_counts.items()}


def start_logging(gate: str) -> None:
    """Logs to standard error, or with the EDGED_ fields to systemd's journal if that listens."""
    stderr = os.fstat(2)
    handler: logging.Handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s"
    if os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}":
        with suppress(ImportError):
            from systemd.journal import JournalHandler

            handler = JournalHandler(SYSLOG_IDENTIFIER="edged", EDGED_GATE=gate)
        layout = "%(message)s"
    logging.basicConfig(format=layout, handlers=[handler])
    logging.getLogger("edged").setLevel(logging.INFO)


def fields(**values: object) -> dict[str, str]:
    """Returns a log call's `extra`. It must name no person: `erase` cannot reach the log."""
    return {f"EDGED_{name.upper()}": str(value) for name, value in values.items()}
