"""`enroll --from` and `evaluate` on simulated people, and on ten times as many.

    python -m tests.benchmarks.growth [PEOPLE] [TRAIT]

Each person enrols three samples and visits once. The first round, of a few, warms the caches.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rig import people


def write_inputs(folder, count, trait):
    rows = ["trait,person,role,attempt,path"]
    for seed in range(count):
        for visit in range(4):
            role = "enroll" if visit < 3 else "probe"
            path = people.save(folder / role / f"p{seed}" / trait, seed, visit, trait)
            rows.append(f"{trait},p{seed},{role},{seed if role == 'probe' else ''},{path}")
        people.recording.cache_clear()
    (folder / "protocol.csv").write_text("\n".join(rows))


def cost(folder, *words):
    command = [sys.executable, "-m", "edged", *words]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds, peak_mb = used.ru_utime + used.ru_stime, used.ru_maxrss // 1000
    return f"{seconds:.1f} s of processor, {peak_mb} MB" + ", REFUSED" * bool(status)


def main(usual=100, trait="skeleton"):
    for count in (12, int(usual), 10 * int(usual)):
        with tempfile.TemporaryDirectory() as made:
            write_inputs(folder := Path(made), count, trait)
            cost(folder, "init", ".")
            enrolled = cost(folder, "enroll", "--from", "enroll")
            evaluated = cost(folder, "evaluate", "protocol.csv", "--out", "out")
            print(f"{count} people: enroll {enrolled}; evaluate {evaluated}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
