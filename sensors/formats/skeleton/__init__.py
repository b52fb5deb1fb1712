"""Reads and writes body trackers' files, which are recognised by content, plain or gzipped."""

import gzip
import io
import zlib
from pathlib import Path

import numpy as np

from sensors import limits
from sensors.errors import BadRecording
from sensors.formats.skeleton.layouts import parse_frame_rows, parse_joint_lines, parse_kinectron
from sensors.formats.skeleton.parsed import to_recording
from sensors.formats.skeleton.table import parse_table
from sensors.recording import Recording
from sensors.trackers import FRAMES_PER_SECOND

_GZIP_MAGIC = b"\x1f\x8b"


@np.errstate(all="ignore")  # absurd numbers become lost joints or a refusal
def read_skeleton(path: Path) -> Recording:
    text = _read_text(path)
    if text.lstrip().startswith(("[", "{")):
        return to_recording(parse_kinectron(text))
    table = parse_table(text)
    return to_recording(parse_joint_lines(table) if table.labels else parse_frame_rows(table))


def write_skeleton(path: Path, recording: Recording) -> None:
    """Writes a row a frame: seconds, then x, y, z of each joint. A .gz name is gzipped."""
    count = len(recording.frames)
    times_s = recording.times_s
    if times_s is None:
        times_s = np.arange(count) / FRAMES_PER_SECOND
    np.savetxt(path, np.column_stack([times_s, recording.frames.reshape(count, -1)]), "%.4f")


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(limits.SKELETON_BYTES + 1)
    if content.startswith(_GZIP_MAGIC) and len(content) <= limits.SKELETON_BYTES:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.SKELETON_BYTES + 1)
        except EOFError:
            raise BadRecording("the gzip file is cut short") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise BadRecording(f"damaged gzip file ({error})") from None
    limits.check_bytes(len(content), limits.SKELETON_BYTES, "skeleton data")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise BadRecording("not a skeleton file: it is not UTF-8 text") from None
    if not text or text.isspace():
        raise BadRecording("the file is empty")
    return text
