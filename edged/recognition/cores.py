"""Shares the work of several traits out between the cores. Their kernels release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], most: int = 8
) -> list[Result]:
    """The results in order, or the first item's error."""
    if len(items) < 2 or (workers := min(len(items), most, len(os.sched_getaffinity(0)))) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, items))
