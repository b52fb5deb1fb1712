"""Lets long work tell its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def silently(task: str, done: int, total: int) -> None:
    """Ignores progress, for callers that show none."""
