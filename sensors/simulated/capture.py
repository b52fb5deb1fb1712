"""Finds a simulated sensor by the name of the trait that it sees."""

import importlib

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson


def capture(trait: str, person: SimulatedPerson, visit: int) -> Recording:
    """Returns one visit's recording, which is always the same for the same arguments."""
    recording: Recording = importlib.import_module(f"{__package__}.{trait}").capture(person, visit)
    return recording
