import signal
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from edged.cli.describe import describe
from edged.cli.options import JsonOption
from edged.cli.output import print_json, progress_bars
from edged.records.errors import BadInput


def demo(
    attempts: Annotated[int, typer.Option(min=1, help="How many people walk up.")] = 12,
    as_json: JsonOption = False,
) -> None:
    """Watch a real gate decide about simulated people. Needs no hardware and no broker."""

    try:
        from edged.demo.scene import demo_scene
    except ModuleNotFoundError as error:
        raise BadInput(
            f"the demo needs {error.name}: install edged with its `demo` extra"
        ) from None
    from edged.demo.view import LiveView

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    print("The people, sensors and relay in this demo are simulated.", file=sys.stderr)
    with ExitStack() as stack:
        with progress_bars() as progress:
            scene = stack.enter_context(demo_scene(progress))
        if sys.stdout.isatty() and not as_json:
            LiveView(scene).play(attempts)
            return
        for visitor in scene.visitors(attempts):
            decision = scene.walk_up(visitor)
            if as_json:
                print_json(decision)
            else:
                print(f"{visitor.label:<20}{describe(decision)}", flush=True)
