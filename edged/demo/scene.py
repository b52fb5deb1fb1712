"""A lane with three sensors, a few residents, and people to send through it."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from edged.config.model import Config
from edged.daemon.gate import running_gate
from edged.daemon.threads import Threads
from edged.demo.broker import embedded_broker
from edged.demo.relay import SimulatedRelay
from edged.mqtt.line import BrokerLine
from edged.operations.calls import call
from edged.operations.enroll import Applicant, Offered, enroll
from edged.records.errors import BadInput
from edged.records.message import Message
from edged.records.progress import Progress
from edged.records.topics import gate_topic
from edged.records.trait import Trait
from sensors.formats.skeleton import write_skeleton
from sensors.packing import pack_recording
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson

TRAITS = (Trait.SKELETON, Trait.THERMAL_FACE, Trait.MMW_BODY)
RESIDENTS = 16
ENROLMENT_VISITS = 3
STRANGER_EVERY = 3
UNLOCK_SECONDS = 1
DECISION_WAIT_S = 30


@dataclass(frozen=True)
class Visitor:
    seed: int
    visit: int

    @property
    def label(self) -> str:
        return f"resident {_id(self.seed)}" if self.seed < RESIDENTS else "a stranger"


@dataclass(frozen=True)
class Scene:
    folder: Path
    listener: BrokerLine
    relay: SimulatedRelay

    def visitors(self, count: int) -> Iterator[Visitor]:
        for turn in range(count):
            is_stranger = turn % STRANGER_EVERY == STRANGER_EVERY - 1
            seed = RESIDENTS + turn if is_stranger else turn % RESIDENTS
            yield Visitor(seed, ENROLMENT_VISITS + turn)

    def walk_up(self, visitor: Visitor) -> Message:
        """Drops a file in each sensor's folder, and returns the decision heard from the broker."""
        person = SimulatedPerson.from_seed(visitor.seed)
        files = {}
        for trait in TRAITS:
            recording = capture(trait, person, visitor.visit)
            if trait is Trait.SKELETON:
                write_skeleton(path := self.folder / "walk.txt", recording)
            else:
                Image.fromarray(recording.frames[0]).save(path := self.folder / f"{trait}.png")
            files[trait] = path
        for trait, path in files.items():
            path.rename(self.folder / trait / path.name)
        if not (heard := self.listener.receive(DECISION_WAIT_S)):
            raise BadInput("the demo's gate published no decision")
        decision: Message = json.loads(heard.payload)
        return decision


@contextmanager
def demo_scene(progress: Progress) -> Iterator[Scene]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="edged-demo-")))
        relay = stack.enter_context(closing(SimulatedRelay()))
        config = _config(folder, stack.enter_context(embedded_broker()), relay.port)
        listener = stack.enter_context(closing(BrokerLine(config.mqtt)))
        listener.subscribe(gate_topic("demo", "decision"))
        stack.enter_context(running_gate(config, Threads()))
        call(config, enroll, _residents(progress))
        yield Scene(folder, listener, relay)


def _config(folder: Path, broker_port: int, relay_port: str) -> Config:
    sensors = {
        str(trait): {"driver": "folder", "trait": trait, "path": str(trait), "delete_decided": True}
        for trait in TRAITS
    }
    tables = {
        "gate": {"id": "demo"},
        "mqtt": {"port": broker_port, "protocol": "3.1.1"},
        "sensors": sensors,
        "door": {"driver": "lcus", "port": relay_port, "unlock_seconds": UNLOCK_SECONDS},
    }
    return Config.model_validate(tables, context={"folder": folder})


def _residents(progress: Progress) -> Iterator[Applicant]:
    for seed in range(RESIDENTS):
        progress("Enrolling simulated people", seed, RESIDENTS)
        person = SimulatedPerson.from_seed(seed)
        samples = [
            Offered(
                trait=str(trait),
                source=f"{_id(seed)} {trait} {visit}",
                recording=pack_recording(capture(trait, person, visit)),
            )
            for trait in TRAITS
            for visit in range(ENROLMENT_VISITS)
        ]
        yield Applicant(person=_id(seed), name=None, groups=[], samples=samples)


def _id(seed: int) -> str:
    return f"sim{seed + 1:02}"
