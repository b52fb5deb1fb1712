"""An input just past each limit, or one that is small and unpacks to far more.

python -m tests.rig.oversized FOLDER prints each refusal, its processor time and the peak so far.
"""

import gzip
import json
import re
import resource
import struct
import sys
import time
import zlib
from functools import partial
from pathlib import Path

from edged.config.load import load_config
from edged.evaluation.protocol import read_protocol
from edged.records.errors import BadInput
from edged.signing.envelope import Envelope, Refused, Route
from sensors import limits
from sensors.errors import BadRecording
from sensors.formats.read import load_decoder, read_recording
from sensors.formats.tracker_message import parse_message
from sensors.recording import Medium

_SPARE_BYTES = 2 << 30  # of address space, so that a failing test cannot exhaust the machine


def repeated(piece, count, before=b"", after=b""):
    def write(path):
        with path.open("wb") as file:
            file.write(before)
            step = max(100_000 // len(piece), 1)
            file.writelines(piece * min(step, count - at) for at in range(0, count, step))
            file.write(after)

    return write


def sparse(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size + 1)

    return write


def png(side):
    header = struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(1000)), b"IEND"]
    framed = ((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    return repeated(b"\x89PNG\r\n\x1a\n" + b"".join(framed), 1)


def y4m(side, frames, pixels):
    header = f"YUV4MPEG2 W{side} H{side} F25:1 Cmono\n".encode()
    return repeated(b"FRAME\n" + bytes(pixels), frames, header)


def frame_folder(path):
    path.mkdir()
    for number in range(limits.VIDEO_FRAMES + 1):
        (path / f"{number}.png").touch()


def tree(depth, as_maps=False):
    """MessagePack of eight branches a level, whose leaves are empty."""
    packed = b"\x80" if as_maps else b"\x90"
    for _ in range(depth):
        keys = [b"\xa1%d" % at if as_maps else b"" for at in range(8)]
        packed = (b"\x88" if as_maps else b"\x98") + b"".join(key + packed for key in keys)
    return repeated(packed, 1)


def tracker(path):
    parse_message(path.read_bytes())


def envelope(path):
    Envelope.parse(path.read_bytes(), Route("root", "north", "down"))


image, video, skeleton = (partial(read_recording, medium=medium) for medium in Medium)
HEADER = b"trait,person,role,attempt,path\n"
# How it is read, how it is written, and what the refusal must say.
CASES = {
    "image bytes": (image, sparse(limits.IMAGE_BYTES), "more than 320 MB"),
    "image pixels": (image, png(7100), "more than 50,000,000 pixels"),
    "image bomb": (image, png(1_000_000), "more than 50,000,000 pixels"),
    "video bytes": (video, sparse(limits.VIDEO_BYTES), "more than 4,000 MB"),
    "video frames": (video, y4m(16, 20_000, 256), "more than 1,800 frames"),
    "video pixels": (video, y4m(8000, 1, 1000), "more than 50,000,000 pixels"),
    "frames in a folder": (video, frame_folder, "more than 1,800 frames"),
    "skeleton bytes": (skeleton, sparse(10**9), "more than 32 MB"),
    "gzip bomb": (skeleton, repeated(gzip.compress(bytes(10**6)), 5000), "more than 32 MB"),
    "skeleton lines": (skeleton, repeated(b"11\n", 10**7), "more than 750,000 lines"),
    "skeleton line": (skeleton, repeated(b"1,", 10**7), "lines are too long"),
    "skeleton values": (skeleton, repeated(b"1," * 60 + b"1\n", 200_000), "3,000,000 values"),
    "json objects": (skeleton, repeated(b"{},", 10**7, b"[", b"{}]"), "250,000 objects"),
    "json values": (skeleton, repeated(b"1,", 10**7, b"[", b"1]"), "3,000,000 values"),
    "json nesting": (skeleton, repeated(b'{"a":', 200_000, b"["), "recursion limit"),
    "tracker bytes": (tracker, sparse(limits.TRACKER_BYTES), "more than 4 MB"),
    "tracker nesting": (tracker, repeated(b"\x91", 10**6), "size limits"),
    "tracker bomb": (tracker, tree(7), "size limits"),
    "envelope bytes": (envelope, sparse(16 << 20), "oversized"),
    "envelope bomb": (envelope, tree(7, as_maps=True), "malformed"),
    "envelope array": (envelope, repeated(b"\x90", 16 * 10**6, b"\xdd\0\xf4\x24\0"), "malformed"),
    "table line": (read_protocol, sparse(10**9), "100,000 characters in a line"),
    "table lines": (read_protocol, repeated(b"ab\n", 10**6, HEADER), "1,000,000 lines"),
    "table cells": (read_protocol, repeated(b"," * 999 + b"\n", 21_000, HEADER), "000 cells"),
    "config size": (load_config, sparse(10**9), "more than 1,000,000 characters"),
    "config nesting": (load_config, repeated(b"[", 100_000, b"a = "), "nested too deeply"),
}


def _memory_mb(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1000


def main(folder):
    for medium in Medium:
        load_decoder(medium)
    most = _memory_mb("VmSize") * 1_024_000 + _SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    idle_mb = _memory_mb("VmRSS")
    for name, (read, write, _) in CASES.items():
        write(path := Path(folder, name))
        started_s, refusal = time.process_time(), ""
        try:
            read(path)
        except (BadRecording, BadInput, Refused) as error:
            refusal = str(error).removeprefix(f"{path}: ")
        cost = {"s": round(time.process_time() - started_s, 2), "mb": _memory_mb("VmHWM") - idle_mb}
        print(json.dumps({"case": name, **cost, "refusal": refusal}), flush=True)
        if path.is_file():
            path.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
