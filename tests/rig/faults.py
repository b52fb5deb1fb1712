"""A disk and a wall clock that fail on demand, for real processes and without privileges."""

import ctypes
import mmap
import os
import shutil
import subprocess
from pathlib import Path

import pytest


class Switches(ctypes.Structure):
    """Shared with faults.c. Zero is off."""

    _fields_ = [
        (name, ctypes.c_int64)
        for name in (
            "capacity_bytes",  # of all files in the folder
            "is_read_only",
            "sync_ms",  # added to each sync
            "holds_syncs",  # none returns meanwhile
            "held_syncs",  # how many have had to wait
            "clock_offset_s",
            "writes_to_live",  # the process is killed in the middle of that write or sync
            "copies_synced",  # NAME.synced is what a power cut would leave of a database's file
        )
    ]

    @staticmethod
    def at(path):
        with Path(path).open("r+b") as file:
            return Switches.from_buffer(mmap.mmap(file.fileno(), 0))


def faulty_environment(workshop, folder):
    """For processes whose files under `folder` obey the switches in its FAULTS_SWITCHES."""
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    library, switches = workshop / "faults.so", workshop / "switches"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    switches.write_bytes(bytes(Switches()))
    return os.environ | {
        "LD_PRELOAD": str(library),
        "FAULTS_FOLDER": str(folder.resolve()),
        "FAULTS_SWITCHES": str(switches),
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
