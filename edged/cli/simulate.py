import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from edged.cli.output import progress_bars
from edged.daemon.workers.hosting import exit_on_signals
from edged.records.errors import BadInput
from edged.records.spelling import parse_trait

simulate_app = typer.Typer(help="Stand-ins for people and a relay, to try a gate without either.")
_RELAY_POLL_S = 0.02


@simulate_app.command()
def samples(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    trait: Annotated[str, typer.Option(help="What the samples show.")] = "mmw_body",
) -> None:
    """Write simulated people to enrol (DIR/people), and visits of a resident and a stranger."""
    from edged.demo.samples import write_samples

    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} already holds files")
    with progress_bars() as progress:
        visits, stranger = write_samples(folder, parse_trait(trait), progress)
    print(f"Wrote simulated samples: {folder / 'people'}, {visits[0]} and {stranger}.")
    print(f"A sample opens the door once. The resident comes again in {visits[1]} to {visits[-1]}.")


@simulate_app.command()
def relay(port: Annotated[Path, typer.Argument(help="The name to give its serial port.")]) -> None:
    """Be an LCUS relay on a pseudo-terminal, and say when it switches."""
    from edged.demo.relay import SimulatedRelay

    exit_on_signals()
    with closing(SimulatedRelay()) as simulated:
        port.symlink_to(simulated.port)
        try:
            was_on = None
            while True:
                if (is_on := simulated.is_on) != was_on:
                    print("simulated door:", "UNLOCKED" if is_on else "locked", flush=True)
                was_on = is_on
                time.sleep(_RELAY_POLL_S)
        finally:
            port.unlink()
