"""Reads a recording of any medium from a path."""

import importlib
from pathlib import Path

from sensors.errors import OUT_OF_MEMORY, BadRecording, is_out_of_memory
from sensors.recording import Medium, Recording


def read_recording(path: Path, medium: Medium) -> Recording:
    """Returns the recording, or raises BadRecording with the cause but without the path."""
    try:
        if path.is_dir():
            if medium is not Medium.VIDEO:
                raise BadRecording("is a folder, not a file")
        elif path.stat().st_size == 0:
            raise BadRecording("the file is empty")
        return _decode(path, medium)
    except OSError as error:
        raise BadRecording(error.strerror or str(error)) from None
    except Exception as error:
        if is_out_of_memory(error):
            raise BadRecording(OUT_OF_MEMORY) from None
        raise


def load_decoder(medium: Medium) -> None:
    """Imports a medium's decoder ahead of time, so that the first visitor does not wait for it."""
    for module in ("video", "video_file") if medium is Medium.VIDEO else (medium,):
        importlib.import_module(f"{__package__}.{module}")


def _decode(path: Path, medium: Medium) -> Recording:
    # A sensor's process loads only the decoder that it needs.
    match medium:
        case Medium.IMAGE:
            from sensors.formats.image import read_image

            return read_image(path)
        case Medium.VIDEO:
            from sensors.formats.video import read_video

            return read_video(path)
        case Medium.SKELETON:
            from sensors.formats.skeleton import read_skeleton

            return read_skeleton(path)
