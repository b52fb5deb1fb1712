"""Runs the console's process. The daemon starts it, restarts it, and never waits for it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from edged.config.model import Config
from edged.daemon.workers.child import host
from edged.daemon.workers.messages import Heartbeat, WorkerLink

NICENESS = 10  # a tenth of a contended core: little, but a lockdown still gets through
_BEAT_S = 1


def serve(link: WorkerLink, config: Config, job: dict[str, Any]) -> None:
    assert config.console is not None
    try:
        from edged.console.app import start_server
    except ModuleNotFoundError as error:
        raise OSError(f"it needs {error.name}; install edged with its `console` extra") from None
    # This comes after the imports, or a busy gate could starve it as it starts.
    _yield_to_the_gate()
    serving = start_server(config, config.console)
    while serving.is_alive():
        link.send(Heartbeat())
        if link.ready(_BEAT_S):
            link.receive()


def _yield_to_the_gate() -> None:
    import cv2
    from threadpoolctl import threadpool_limits

    # Niceness is each thread's own, and the libraries' workers may have started without it.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    os.nice(NICENESS)
    # Where the kernel schedules each session as a group, only the group's niceness counts.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


if __name__ == "__main__":
    host(serve)
