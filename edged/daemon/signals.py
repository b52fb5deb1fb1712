"""Stopping by signal without skipping the clean-up, which is what locks the door."""

import signal
import sys


def exit_on_signals(*more: signal.Signals) -> None:
    """SIGTERM, SIGINT and these unwind the main thread, and end the process with status 0."""
    for number in (signal.SIGTERM, signal.SIGINT, *more):
        signal.signal(number, lambda *_: sys.exit())
