"""Runs `edged` so that a thread raises once the link FRAIL_THREAD is made to point at its name."""

import os
import threading
import time
from pathlib import Path

from edged.cli.main import main
from edged.daemon.service import threads


def frail(ask, doomed):
    """Each thread asks once a turn whether to stop."""

    def asking(stopping, *timeout):
        if threading.current_thread().name in doomed:
            doomed.clear()
            raise RuntimeError("a bug")
        return ask(stopping, *timeout)

    return asking


def make_frail(assign=setattr):
    """Threads whose names are added to the returned set raise at their next turn."""
    doomed = set()
    for name in ("is_set", "wait"):
        asking = frail(getattr(threads._Stopping, name), doomed)
        assign(threads._Stopping, name, asking)
    return doomed


def _watch(file, doomed):
    while not file.is_symlink():
        time.sleep(0.1)
    doomed.add(file.readlink().name)


if __name__ == "__main__":
    watched = [Path(os.environ["FRAIL_THREAD"]), make_frail()]
    threading.Thread(target=_watch, args=watched, daemon=True).start()
    main()
