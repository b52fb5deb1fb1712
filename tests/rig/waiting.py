import os
import signal
import time
from contextlib import suppress
from pathlib import Path

# Only a bound on a hang: tests assert what happens, and benchmarks how fast.
PATIENCE_S = 60


def eventually(condition, patience_s=PATIENCE_S, every_s=0.01):
    """The condition's first true value. A costly one, asked often, starves what it waits for."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every_s)
    return value


def read_each_thread(pid, name):
    """That file of each of a process's threads, which come and go meanwhile."""
    texts = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            texts.append((thread / name).read_text())
    return texts


def freeze(pid):
    """SIGSTOP alone lets the other threads run on until the one that takes it gets a core."""
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: all("(stopped)" in each for each in read_each_thread(pid, "status")))
