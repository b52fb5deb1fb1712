"""What a process and its descendants use, from Linux's /proc."""

import os
from pathlib import Path


def memory_mb(pid: int) -> float:
    """Proportional set size: a page that processes share counts once."""
    return _total(pid, "smaps_rollup", "Pss") * 1024 / 1e6


def written_kb(pid: int) -> float:
    """Handed to the disk so far, without the file system's own journal."""
    return _total(pid, "io", "write_bytes") / 1e3


def cpu_s(pid: int) -> float:
    """Of that process alone, so far."""
    user, system = Path("/proc", str(pid), "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _total(pid: int, file: str, field: str) -> int:
    process = Path("/proc", str(pid))
    lines = (process / file).read_text().splitlines()
    own = next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
    children = " ".join(each.read_text() for each in process.glob("task/*/children")).split()
    return own + sum(_total(int(child), file, field) for child in children)
