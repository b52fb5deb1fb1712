"""The files of a folder that must not become a sample: decided, or waiting before start-up."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

CHECKSUMMED_AT_START = 200  # the newest; an older file is known by its time of last change
REMEMBERED = 100_000


@dataclass(frozen=True)
class _Mark:
    name: str
    size: int
    modified_ns: int
    checksum: int | None


class Seen:
    """A file stays the same one when it is renamed, linked, touched, rewritten alike or grows."""

    def __init__(self, folder: Path) -> None:
        self._marks: dict[int, _Mark] = {}  # by inode
        self._inodes: dict[str, int] = {}  # by name
        waiting = []
        for path in folder.iterdir():
            with suppress(OSError):
                waiting.append((path.stat().st_mtime_ns, path))
        for left, (_, path) in enumerate(sorted(waiting), start=-len(waiting)):
            with suppress(OSError):
                self.add(path, checksummed=-left <= CHECKSUMMED_AT_START)

    def add(self, path: Path, checksummed: bool = True) -> None:
        stat = path.stat()
        checksum = _checksum(path, stat.st_size) if checksummed else None
        self._keep(stat.st_ino, _Mark(path.name, stat.st_size, stat.st_mtime_ns, checksum))
        if len(self._inodes) > REMEMBERED:
            self.forget(next(iter(self._inodes)))

    def holds(self, path: Path) -> bool:
        stat = path.stat()
        if (mark := self._marks.get(stat.st_ino)) is None:
            return False
        if mark.checksum is None:
            is_same = stat.st_mtime_ns == mark.modified_ns
        else:
            is_same = mark.size > 0 and _checksum(path, mark.size) == mark.checksum
        if is_same and not path.is_symlink() and stat.st_nlink == 1:
            self._keep(stat.st_ino, replace(mark, name=path.name))
        return is_same

    def forget(self, name: str) -> None:
        """It was deleted or replaced, so its inode may be given to a new file."""
        inode = self._inodes.pop(name, None)
        if inode in self._marks and self._marks[inode].name == name:
            del self._marks[inode]

    def forget_inode(self, path: Path) -> None:
        """It has just been created, whatever had its inode before."""
        with suppress(OSError):
            self._marks.pop(path.lstat().st_ino, None)

    def _keep(self, inode: int, mark: _Mark) -> None:
        if self._inodes.get(mark.name) != inode:
            self.forget(mark.name)
        self._marks[inode], self._inodes[mark.name] = mark, inode


def _checksum(path: Path, size: int) -> int:
    if not path.is_file():
        return 0
    with path.open("rb") as file:
        return zlib.crc32(file.read(size))
