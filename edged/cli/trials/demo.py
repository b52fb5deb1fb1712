"""Defines `demo`, `simulate` and `bench`, which run on simulated people and need no hardware."""

import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from edged.cli.options import JsonOption
from edged.cli.output import describe, print_result, progress_bars
from edged.records.errors import BadInput
from edged.records.wording import parse_trait

WATCHED_ATTEMPTS, UNWATCHED_ATTEMPTS = 48, 12
_ATTEMPTS_HELP = (
    "How many people walk up; 0 goes on at a walking pace until Ctrl-C."
    f" The default is {WATCHED_ATTEMPTS} on a terminal, and otherwise {UNWATCHED_ATTEMPTS}."
)


@contextmanager
def _needing_extra(what: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise BadInput(f"{what} needs {error.name}: install edged with its `demo` extra") from None


def demo(
    attempts: Annotated[int | None, typer.Option(min=0, help=_ATTEMPTS_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Watch a real gate decide about simulated people. Needs no hardware and no broker."""
    with _needing_extra("the demo"):
        from edged.demo.scene import demo_scene, show_live
    from edged.daemon.workers.child import exit_on_signals
    from edged.demo.lane import WALK_S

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
            show_live(scene.relay, visits)
            return
        for visitor, decision in visits:
            print_result(as_json, decision, f"{visitor.label:<20}{describe(decision)}")


simulate_app = typer.Typer(help="Stand-ins for people and a relay, to try a gate without either.")
_RELAY_POLL_S = 0.02


@simulate_app.command()
def samples(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    trait: Annotated[str, typer.Option(help="What the samples show.")] = "mmw_body",
) -> None:
    """Write simulated people to enrol (DIR/people), and visits of a resident and a stranger."""
    from edged.demo.people import write_samples

    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} already holds files")
    with progress_bars() as progress:
        visits, stranger = write_samples(folder, parse_trait(trait), progress)
    print(f"Wrote simulated samples: {folder / 'people'}, {visits[0]} and {stranger}.")
    print(f"A sample opens the door once. The resident comes again in {visits[1]} to {visits[-1]}.")


@simulate_app.command()
def relay(port: Annotated[Path, typer.Argument(help="The name to give its serial port.")]) -> None:
    """Be an LCUS relay on a pseudo-terminal, and say when it switches."""
    from edged.daemon.workers.child import exit_on_signals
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


_REPORT = """\
{people:,} simulated people, {samples} samples of each of four traits; load average {load:.1f}
Decision       median {median_ms:.0f} ms, p99 {p99_ms:.0f} ms; {cpu_ms:.0f} ms of processor time
Admitted       {residents_admitted} of {residents} residents, \
{strangers_admitted} of {strangers} strangers
Start          {start_s:.1f} s to online, then a first decision of {first_ms:.0f} ms
Memory         {memory_mb:.0f} MB in all processes
Disk writes    {decision_kb:.0f} KB a decision, {idle_kb:.0f} KB in {idle_s:.0f} idle seconds
Enrolment      {enrol_s:.2f} s
Refit          {refit_s:.0f} s, with decisions of up to {slowest_in_refit_ms:.0f} ms"""
_DRAWN_HELP = "How many of them are drawn in full and visit; the rest are blends of those."
_FOLDER_HELP = "Where to keep the temporary gate: choose the disk that the real one will use."
_FOLDER = typer.Option(exists=True, file_okay=False, help=_FOLDER_HELP)


def bench(
    people: Annotated[int, typer.Option(min=10, help="How many are enrolled.")] = 1000,
    drawn: Annotated[int, typer.Option(min=10, help=_DRAWN_HELP)] = 100,
    samples: Annotated[int, typer.Option(min=1, max=10, help="Of each trait, a person.")] = 3,
    visits: Annotated[int, typer.Option(min=5, help="How many decisions are timed.")] = 100,
    folder: Annotated[Path, _FOLDER] = Path("/var/tmp"),
    as_json: JsonOption = False,
) -> None:
    """Time a gate of its own on this machine, with simulated people. Touches no real gate."""
    with _needing_extra("bench"):
        from edged.demo.bench.gate import SENSORS, bench_gate, measure
    from edged.demo.bench.crowd import fill
    from edged.site.site import own_site

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    drawn = min(drawn, people)
    with (
        tempfile.TemporaryDirectory(prefix="edged-bench-", dir=folder) as scratch,
        bench_gate(Path(scratch)) as gate,
        progress_bars() as progress,
    ):
        with own_site(gate.config) as site:
            fill(site, SENSORS.values(), people, drawn, samples, progress)
            site.gallery_cache.gallery(progress)
        figures = measure(gate, people, drawn, visits, progress)
    report = {"simulated": True, "people": people, "drawn": drawn, "samples": samples, **figures}
    print_result(as_json, report, _REPORT.format_map(report))
