"""What a process and its descendants use, from Linux's /proc."""

import os
from contextlib import suppress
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


def children(pid: int) -> list[int]:
    lists = Path("/proc", str(pid)).glob("task/*/children")
    return [int(child) for each in lists for child in _read(each).split()]


def _total(pid: int, file: str, field: str) -> int:
    lines = _read(Path("/proc", str(pid), file)).splitlines()
    own = sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
    return own + sum(_total(child, file, field) for child in children(pid))


def _read(path: Path) -> str:
    """Empty if that process or thread has just ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return path.read_text()
    return ""
