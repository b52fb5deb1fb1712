"""The demo on a terminal: each visit's evidence, and the door as the relay sees it."""

from collections import deque
from collections.abc import Iterable

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edged.demo.lane import SENSORS
from edged.demo.people import RESIDENTS, Visitor
from edged.demo.scene import Scene
from edged.records.message import Message

ROWS_SHOWN = 12
BAR_CELLS = 10
TRAITS = tuple(SENSORS.values())


class LiveView:
    def __init__(self, scene: Scene) -> None:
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
