"""Writes a recording in a form that `read_recording` takes."""

from pathlib import Path

from PIL import Image

from sensors.formats.skeleton import write_skeleton
from sensors.recording import Medium, Recording


def write_recording(stem: Path, recording: Recording, medium: Medium) -> Path:
    """Returns the path written: `stem` with a suffix, or for video as a folder of frames."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    if medium is Medium.SKELETON:
        write_skeleton(path := stem.with_suffix(".txt"), recording)
    elif medium is Medium.IMAGE:
        path = stem.with_suffix(".png")
        Image.fromarray(recording.frames[0]).save(path, compress_level=1)
    else:
        path = stem
        for at, frame in enumerate(recording.frames):
            write_recording(stem / f"{at:04}", Recording(frame[None]), Medium.IMAGE)
    return path
