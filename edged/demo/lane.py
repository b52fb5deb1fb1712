"""Sends simulated people past the gate's sensors, and hears its decisions from the broker."""

import itertools
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from edged.config.model import Config
from edged.control.client import call
from edged.demo.people import (
    ENROLMENT_VISITS,
    NEWCOMER,
    Visitor,
    resident_id,
    whose_turn,
    write_sample,
)
from edged.mqtt.client import BrokerLine
from edged.operations.status import present_state
from edged.records.errors import Unavailable
from edged.records.message import Message
from edged.records.packing import pack_recording
from edged.records.sample import OfferedSample
from edged.records.trait import Trait
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson

SENSORS = {"tracker": Trait.SKELETON, "thermal": Trait.THERMAL_FACE, "portal": Trait.MMW_BODY}
DECISION_WAIT_S = 30
WALK_S = 2.5  # between two people, for someone who is watching


def sample_files(folder: Path, sensors: Mapping[str, Trait], visitor: Visitor) -> dict[str, Path]:
    """Writes a visitor's samples, and returns them by sensor, to be moved into its folder."""
    return {name: write_sample(folder / name, trait, visitor) for name, trait in sensors.items()}


def enrolment_samples(seed: int, traits: Iterable[Trait]) -> list[OfferedSample]:
    person = SimulatedPerson.from_seed(seed)
    return [
        OfferedSample(
            trait=str(trait),
            source=f"{resident_id(seed)} {trait} {visit}",
            recording=pack_recording(capture(trait, person, visit)),
        )
        for trait in traits
        for visit in range(ENROLMENT_VISITS)
    ]


def show_to_sensors(files: Mapping[str, Path]) -> None:
    for sensor, path in files.items():
        path.rename(path.parent / sensor / path.name)


class SimulatedLane:
    def __init__(self, config: Config, listener: BrokerLine) -> None:
        self._config = config
        self._listener = listener

    def visits(self, pause_s: float) -> Iterator[tuple[Visitor, Message]]:
        """Yields visitors and decisions without end. A capture gives the newcomer the lane."""
        turn, newcomer_has_come = 0, False
        for visit in itertools.count(ENROLMENT_VISITS):
            is_capture = self._is_capturing()
            seed = NEWCOMER if is_capture else whose_turn(turn, newcomer_has_come)
            files = sample_files(self._config.folder, SENSORS, visitor := Visitor(seed, visit))
            if self._is_capturing() != is_capture:
                continue
            while self._listener.receive(0.01):  # about someone who came as a capture ended
                continue
            show_to_sensors(files)
            if is_capture:
                newcomer_has_come = True
                time.sleep(WALK_S)
            elif decision := self._decision():
                yield visitor, decision
                turn += 1
                time.sleep(pause_s)

    def _is_capturing(self) -> bool:
        return bool(call(self._config, present_state)["is_capturing"])

    def _decision(self) -> Message | None:
        """Waits for the gate's decision. Returns None if a capture began first."""
        for _ in range(DECISION_WAIT_S):
            if heard := self._listener.receive(1):
                return dict(json.loads(heard.payload))
            if self._is_capturing():
                return None
        raise Unavailable("the demo's gate published no decision")
