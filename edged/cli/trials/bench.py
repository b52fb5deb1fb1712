"""Defines `bench`, which times a simulated gate on this machine."""

import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from edged.cli.options import JsonOption
from edged.cli.output import print_json, progress_bars
from edged.records.errors import BadInput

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


def bench(
    people: Annotated[int, typer.Option(min=10, help="How many are enrolled.")] = 1000,
    drawn: Annotated[int, typer.Option(min=10, help=_DRAWN_HELP)] = 100,
    samples: Annotated[int, typer.Option(min=1, max=10, help="Of each trait, a person.")] = 3,
    visits: Annotated[int, typer.Option(min=5, help="How many decisions are timed.")] = 100,
    folder: Annotated[Path, typer.Option(exists=True, file_okay=False, help=_FOLDER_HELP)] = Path(
        "/var/tmp"
    ),
    as_json: JsonOption = False,
) -> None:
    """Time a gate of its own on this machine, with simulated people. Touches no real gate."""
    try:
        from edged.demo.bench.gate import SENSORS, bench_gate
    except ModuleNotFoundError as error:
        raise BadInput(f"bench needs {error.name}: install edged with its `demo` extra") from None
    from edged.demo.bench.crowd import fill
    from edged.demo.bench.figures import measure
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
    report = {"simulated": True, "people": people, "drawn": drawn, "samples": samples}
    report |= asdict(figures)
    if as_json:
        print_json(report)
    else:
        print(_REPORT.format_map(report))
