"""Lets a command reach its site. The imports wait for the call, so that `--help` is quick."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edged.config.model import Config
    from edged.control.client import Operation, P, R
    from edged.operations.fleet import Confirmation


def load_config(path: Path | None) -> Config:
    from edged.config import load

    return load.load_config(path)


def call(config: Config, operation: Operation[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Runs an operation in the daemon if there is one, or else in this process."""
    from edged.control import client

    return client.call(config, operation, *args, **kwargs)


def print_confirmation(config: Config, of: Confirmation) -> list[str]:
    """Prints and returns the gates that a change at a hub has not reached."""
    if config.hub is None:
        return []
    from edged.operations.fleet import unconfirmed_gates

    if waiting := call(config, unconfirmed_gates, of):
        print(f"Not yet confirmed by: {', '.join(waiting)}. See `edged hub status`.")
    else:
        print("Every gate has confirmed.")
    return waiting
