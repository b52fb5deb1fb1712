"""Shares the work of several traits out between the cores. Their kernels release the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread has its own pools, so that a decision never queues behind other work. They are kept,
# because the image libraries lose about a kilobyte with every thread that ends.
_pools = threading.local()
os.register_at_fork(after_in_child=lambda: vars(_pools).clear())


def map_in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], most: int = 8
) -> list[Result]:
    """Returns the results of the work in order, or raises the first item's error."""
    if len(items) < 2 or (workers := min(most, len(os.sched_getaffinity(0)))) < 2:
        return [work(item) for item in items]
    pools = vars(_pools)
    if (name := str(workers)) not in pools:
        pools[name] = ThreadPoolExecutor(workers)
    started = [pools[name].submit(work, item) for item in items]
    wait(started)
    return [each.result() for each in started]
