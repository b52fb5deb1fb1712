"""Kills at random moments of each kind of work: python -m tests.benchmarks.kills [EACH [SEED]]

It stops at the first broken promise.
"""

import sys

from tests.rig.kills import run_kills
from tests.rig.victims import VICTIMS


def main(each=200, seed=0):
    for work in VICTIMS:
        print(f"{work:12}", dict(run_kills(work, each, seed)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
