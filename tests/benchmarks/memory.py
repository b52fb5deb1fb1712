"""The memory of a gate's processes over many four-trait visits, among 1,000 simulated people.

python -m tests.benchmarks.memory [VISITS]

The files of 200 visits, a fifth of them by strangers, are shown over and over.
"""

import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from edged.demo.bench.crowd import fill
from edged.demo.bench.gate import SENSORS, bench_gate, memory_mb
from edged.demo.lane import DECISION_WAIT_S, sample_files
from edged.demo.people import Visitor
from edged.records.progress import silently
from edged.site.site import own_site

PEOPLE, DRAWN, DIFFERENT, REPORTS = 1000, 80, 200, 10


def contents(folder, turn):
    files = sample_files(
        folder, SENSORS, Visitor(turn % DRAWN if turn % 5 else PEOPLE + turn, 100 + turn)
    )
    return {sensor: (path, path.read_bytes()) for sensor, path in files.items()}


def main(visits=10_000):
    with tempfile.TemporaryDirectory() as folder, bench_gate(Path(folder)) as gate:
        with own_site(gate.config) as site:
            fill(site, SENSORS.values(), PEOPLE, DRAWN, 3, silently)
        shown, admitted = [contents(Path(folder), turn) for turn in range(DIFFERENT)], 0
        with gate.running() as (pid, _):
            for done, files in enumerate(islice(cycle(shown), visits), 1):
                for sensor, (path, content) in files.items():
                    path.write_bytes(content)
                    path.rename(path.parent / sensor / f"{done}-{path.name}")
                heard = gate.listener.receive(DECISION_WAIT_S)
                admitted += json.loads(heard.payload)["decision"] == "accept"
                if done % (visits // REPORTS) == 0:
                    print(
                        f"{done} visits, {admitted} admitted: {memory_mb(pid):.0f} MB", flush=True
                    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
