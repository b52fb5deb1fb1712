import sys
from contextlib import ExitStack
from itertools import islice
from typing import Annotated

import typer

from edged.cli.describe import describe
from edged.cli.options import JsonOption
from edged.cli.output import print_json, progress_bars
from edged.daemon.workers.hosting import exit_on_signals
from edged.records.errors import BadInput

WATCHED_ATTEMPTS, UNWATCHED_ATTEMPTS = 48, 12
_ATTEMPTS_HELP = (
    "How many people walk up; 0 goes on at a walking pace until Ctrl-C."
    f" The default is {WATCHED_ATTEMPTS} on a terminal, and otherwise {UNWATCHED_ATTEMPTS}."
)


def demo(
    attempts: Annotated[int | None, typer.Option(min=0, help=_ATTEMPTS_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Watch a real gate decide about simulated people. Needs no hardware and no broker."""

    try:
        from edged.demo.scene import demo_scene
    except ModuleNotFoundError as error:
        raise BadInput(
            f"the demo needs {error.name}: install edged with its `demo` extra"
        ) from None
    from edged.demo.lane import WALK_S
    from edged.demo.view import LiveView

    is_watched = sys.stdout.isatty() and not as_json
    if attempts is None:
        attempts = WATCHED_ATTEMPTS if is_watched else UNWATCHED_ATTEMPTS
    exit_on_signals()
    print("The people, sensors and relay in this demo are simulated.", file=sys.stderr)
    with ExitStack() as stack:
        with progress_bars() as progress:
            scene = stack.enter_context(demo_scene(progress))
        print(scene.invitation, "Ctrl-C ends the demo.", sep="\n", file=sys.stderr)
        pause_s = WALK_S if is_watched or not attempts else 0
        visits = islice(scene.lane.visits(pause_s), attempts or None)
        if is_watched:
            LiveView(scene).play(visits)
            return
        for visitor, decision in visits:
            if as_json:
                print_json(decision)
            else:
                print(f"{visitor.label:<20}{describe(decision)}", flush=True)
