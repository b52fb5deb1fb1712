"""Finds drivers by entry point, so that a vendor's library loads only when it is chosen."""

from importlib.metadata import entry_points
from typing import Any

SENSORS = "edged.sensors"
RELAYS = "edged.relays"


def driver_names(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load_driver(group: str, name: str) -> Any:
    return entry_points(group=group)[name].load()
