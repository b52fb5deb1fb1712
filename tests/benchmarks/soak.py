"""A long soak of the real daemon: python -m tests.benchmarks.soak [VISITS [SEED [MINUTES]]]

It stops at the first broken promise. The daemon is killed only in the first tenth of the visits,
so that memory and file descriptors are those of one long-lived process.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.rig.broker import Mosquitto
from tests.rig.faulty_gate import FaultyGate
from tests.rig.soak import Faults, Soak

ROUND_VISITS, FAULTY_SHARE, OTHER_SHARE = 300, 0.4, 0.2
JOURNAL_MEGABYTES = 2


def report(soak, began_s):
    print(f"after {(time.monotonic() - began_s) / 60:.1f} min:", dict(soak.counts))
    print(f"  {soak.faults.total()} faults:", dict(soak.faults))
    fifths = [soak.usage[(len(soak.usage) - 1) * fifth // 5] for fifth in range(6)]
    print("  MB and descriptors, by fifths of the last process's life:", end="")
    print(*(f" {megabytes:.1f}/{descriptors}" for megabytes, descriptors in fifths))
    late_ms = [1000 * each for each in soak.overruns_s]
    print(f"  relocked late by {median(late_ms):.0f} ms (median), {max(late_ms):.0f} ms (most)")
    print(f"  database: {(soak.gate.state / 'edged.db').stat().st_size / 1e6:.2f} MB", flush=True)


def main(visits=100_000, seed=0, minutes=600):
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder, "broker")) as broker,
        FaultyGate(Path(folder, "gate"), broker) as gate,
    ):
        soak, began_s = Soak(gate, seed, JOURNAL_MEGABYTES), time.monotonic()
        chance, reported_s = soak.random, began_s
        while soak.counts["decisions"] < visits and time.monotonic() - began_s < 60 * minutes:
            fatal = Faults.FATAL * 3 if soak.counts["decisions"] < visits / 10 else ()
            fault = chance.choice([*fatal, *Faults.UNSEEN, *Faults.BLINDING])
            soak.round(ROUND_VISITS, fault if chance.random() < FAULTY_SHARE else None)
            if chance.random() < OTHER_SHARE:
                soak.round_of_other_visits()
            if time.monotonic() - reported_s > 60:
                reported_s = time.monotonic()
                report(soak, began_s)
        soak.finish()
        report(soak, began_s)
        gate.stop()
        (gate.folder / "log").write_text("")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
