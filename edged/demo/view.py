"""The demo on a terminal: each visit's evidence, and the door as the relay sees it."""

import time

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edged.demo.scene import RESIDENTS, TRAITS, UNLOCK_SECONDS, Scene, Visitor
from edged.records.message import Message

ROWS_SHOWN = 12
BAR_CELLS = 10
_PAUSE_S = UNLOCK_SECONDS + 0.4


class LiveView:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._visits: list[tuple[Visitor, Message]] = []

    def play(self, attempts: int) -> None:
        with Live(get_renderable=self._draw, refresh_per_second=10):
            for visitor in self._scene.visitors(attempts):
                self._visits.append((visitor, self._scene.walk_up(visitor)))
                time.sleep(_PAUSE_S)

    def _draw(self) -> Group:
        table = Table("At the gate", box=None, title=f"edged: {RESIDENTS} simulated residents")
        for title in (*(trait.partition("_")[0] for trait in TRAITS), "fused"):
            table.add_column(title, justify="right")
        table.add_column("")
        table.add_column("Decision")
        for visitor, decision in self._visits[-ROWS_SHOWN:]:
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
