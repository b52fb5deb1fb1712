"""Reads video from a file or from a folder of frames."""

from pathlib import Path

from sensors.formats.video.folder import read_frame_folder
from sensors.recording import Recording


def read_video(path: Path) -> Recording:
    """Returns upright frames with square pixels: RGB where there is colour, otherwise grey."""
    if path.is_dir():
        return read_frame_folder(path)
    from sensors.formats.video.file import read_video_file  # FFmpeg is slow to load

    return read_video_file(path)
