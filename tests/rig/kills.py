"""Kills processes at random moments of their work, and checks the store after each.

Each victim is forked from a process that has done the imports, and dies either after a random time
or half-way through a random write or sync. Half the kills are also power cuts: the database goes
back to what had been synced, so whatever was acknowledged ahead of its sync is found missing.
"""

import itertools
import json
import os
import random
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from edged.store.database import DATABASE_FILE
from tests.rig.faults import Switches, faulty_environment
from tests.rig.victims import VICTIMS

KILLS_PER_STORE = 25
_FILES = (DATABASE_FILE, f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm")


def run_kills(work, count, seed):
    """The counts of what was done. Raises at the first broken promise."""
    with tempfile.TemporaryDirectory() as workshop:
        environment = faulty_environment(Path(workshop), Path(workshop, "stores"))
        command = [sys.executable, "-m", __name__, work, str(count), str(seed)]
        ran = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return Counter(json.loads(ran.stdout))


def _kill(victim, turn, chance, switches):
    """What it had acknowledged, and whether it died in a write."""
    heard, told = os.pipe()
    is_timed, life_s = chance.random() < 0.3, chance.uniform(0, victim.most_life_s)
    switches.writes_to_live = 0 if is_timed else chance.randint(1, victim.most_writes)
    if not (pid := os.fork()):
        try:
            os.write(told, b"\n")
            victim.work(turn, lambda *said: os.write(told, f"{json.dumps(said)}\n".encode()))
            os.kill(os.getpid(), signal.SIGKILL)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(told)
    select.select([heard], [], [])
    if is_timed:
        time.sleep(life_s)
        os.kill(pid, signal.SIGKILL)
    with os.fdopen(heard) as lines:
        acknowledged = [json.loads(line) for line in lines if line.strip()]
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL, "the work failed"
    was_writing, switches.writes_to_live = not (is_timed or switches.writes_to_live), 0
    return acknowledged, was_writing


def _copy_databases(folder, source, target):
    """From each file with one suffix to that with the other."""
    for state, name in itertools.product(folder.glob("*/state"), _FILES):
        (state / f"{name}{target}").unlink(missing_ok=True)
        if (state / f"{name}{source}").exists():
            shutil.copy(state / f"{name}{source}", state / f"{name}{target}")


def main(work, count, seed):
    folder, switches = Path(os.environ["FAULTS_FOLDER"]), Switches.at(os.environ["FAULTS_SWITCHES"])
    switches.copies_synced = True
    chance, counts = random.Random(seed), Counter()
    for turn in range(count):
        if turn % KILLS_PER_STORE == 0:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            victim = VICTIMS[work](folder)
        victim.prepare(turn)
        _copy_databases(folder, "", ".synced")
        acknowledged, was_writing = _kill(victim, turn, chance, switches)
        if is_cut := victim.can_lose_power and chance.random() < 0.5:
            _copy_databases(folder, ".synced", "")
        victim.check(acknowledged)
        counts.update(kills=1, in_a_write=int(was_writing), power_cuts=int(is_cut))
        counts.update(acknowledged=len(acknowledged))
    print(json.dumps(counts))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
