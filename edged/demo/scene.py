"""A lane with three sensors, a few residents, and a console to watch it from."""

import secrets
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edged.config.model import Config
from edged.control.client import call
from edged.daemon.gate.assembly import running_gate
from edged.daemon.service.threads import Threads
from edged.demo.broker import embedded_broker, free_port
from edged.demo.lane import SENSORS, SimulatedLane, enrolment_samples
from edged.demo.people import RESIDENTS, Visitor, resident_id
from edged.demo.relay import SimulatedRelay
from edged.enrollment.enroll import Applicant, enroll
from edged.mqtt.line import BrokerLine
from edged.operations.accounts import OPERATOR, add_account
from edged.operations.groups import set_group
from edged.operations.passwords import hash_password
from edged.records.message import Message, gate_topic
from edged.records.progress import Progress
from edged.records.trait import Trait

UNLOCK_SECONDS = 1.5
GROUP = "staff"
USER = "demo"


@dataclass(frozen=True)
class Demo:
    lane: SimulatedLane
    relay: SimulatedRelay
    invitation: str  # how to log in to the console


@contextmanager
def demo_scene(progress: Progress) -> Iterator[Demo]:
    """Runs a gate with the residents enrolled, in a temporary folder."""
    with ExitStack() as stack:
        # At a first run the other core compiles the last trait, while this one starts on the first.
        command = [sys.executable, "-P", "-m", "edged.daemon.service.warm_up", Trait.MMW_BODY]
        compiling = stack.enter_context(subprocess.Popen(command, process_group=0))
        stack.callback(compiling.kill)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="edged-demo-")))
        relay = stack.enter_context(closing(SimulatedRelay()))
        config = _config(folder, stack.enter_context(embedded_broker()), relay.port)
        listener = stack.enter_context(closing(BrokerLine(config.mqtt)))
        listener.subscribe(gate_topic(config.gate.id, "decision"))
        stack.enter_context(running_gate(config, Threads()))
        call(config, set_group, GROUP, None, None)
        call(config, enroll, _residents(progress))
        yield Demo(SimulatedLane(config, listener), relay, _invite(config))


def _config(folder: Path, broker_port: int, relay_port: str) -> Config:
    sensors = {
        name: {"driver": "folder", "trait": trait, "path": name, "delete_decided": True}
        for name, trait in SENSORS.items()
    }
    tables = {
        "gate": {"id": "demo"},
        "mqtt": {"port": broker_port, "protocol": "3.1.1"},
        "sensors": sensors,
        "door": {"driver": "lcus", "port": relay_port, "unlock_seconds": UNLOCK_SECONDS},
        "access": {"trust_clock": True},
        "console": {"listen": f"127.0.0.1:{free_port()}"},
    }
    return Config.model_validate(tables, context={"folder": folder})


def _invite(config: Config) -> str:
    assert config.console is not None
    password = secrets.token_hex(6)
    call(config, add_account, USER, OPERATOR, hash_password(password))
    return f"Console: {config.console.url}  name: {USER}  password: {password}"


def _residents(progress: Progress) -> Iterator[Applicant]:
    for seed in range(RESIDENTS):
        progress("Enrolling simulated people", seed, RESIDENTS)
        yield Applicant(
            person=resident_id(seed),
            name=f"Simulated resident {seed + 1}",
            groups=[GROUP],
            samples=enrolment_samples(seed, SENSORS.values()),
        )


ROWS_SHOWN = 12
BAR_CELLS = 10
TRAITS = tuple(SENSORS.values())


class LiveView:
    def __init__(self, scene: Demo) -> None:
        self._scene = scene
        self._visits: deque[tuple[Visitor, Message]] = deque(maxlen=ROWS_SHOWN)

    def play(self, visits: Iterable[tuple[Visitor, Message]]) -> None:
        with Live(get_renderable=self._draw, refresh_per_second=10):
            for visit in visits:
                self._visits.append(visit)

    def _draw(self) -> Group:
        table = Table("At the gate", box=None, title=f"edged: {RESIDENTS} simulated residents")
        for title in (*(trait.partition("_")[0] for trait in TRAITS), "fused"):
            table.add_column(title, justify="right")
        table.add_column("")
        table.add_column("Decision")
        for visitor, decision in self._visits.copy():
            colour = "green" if decision["decision"] == "accept" else "red"
            scores = [decision["scores"].get(trait) for trait in TRAITS]
            filled = min(
                round(BAR_CELLS * decision["fused_score"] / decision["threshold"] / 2), BAR_CELLS
            )
            bar = "█" * filled + "·" * (BAR_CELLS - filled)
            table.add_row(
                visitor.label,
                *("–" if score is None else f"{score:.1f}" for score in scores),
                f"{decision['fused_score']:.1f}",
                Text(f"{bar[: BAR_CELLS // 2]}|{bar[BAR_CELLS // 2 :]}", colour),
                Text(f"{decision['decision']} {decision['person'] or decision['reason']}", colour),
            )
        is_open = self._scene.relay.is_on
        door = Text(" UNLOCKED ", "black on green") if is_open else Text(" LOCKED ", "white on red")
        legend = "A score s: a stranger gets this far once in 10^s visits. | is the threshold."
        return Group(table, Text.assemble("\n Door ", door), Text(f" {legend}", "dim"))
