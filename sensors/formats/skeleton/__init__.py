"""Body trackers' files, recognised by their content, plain or gzipped."""

from sensors.formats.skeleton.files import read_skeleton, write_skeleton

__all__ = ["read_skeleton", "write_skeleton"]
