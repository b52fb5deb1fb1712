"""Tells which entries of a folder are recordings."""

from pathlib import Path

_DESKTOP_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", "~")


def is_ignored(name: str) -> bool:
    """Returns whether a file is hidden, left by a desktop, or named as still being written."""
    return (
        name.startswith(".") or name.lower() in _DESKTOP_FILES or name.lower().endswith(_UNFINISHED)
    )


def entries_of(folder: Path) -> list[Path]:
    """Returns the entries that are not ignored, in natural order: frame2 before frame10."""
    from natsort import natsorted, ns  # slow to import, and seldom needed

    entries = (entry for entry in folder.iterdir() if not is_ignored(entry.name))
    return natsorted(entries, alg=ns.PATH | ns.IGNORECASE)
