"""Video, from a file that PyAV decodes or from a folder of frames."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from natsort import natsorted, ns
from numpy.typing import NDArray

from sensors.errors import BadRecording
from sensors.formats.image import MAX_PIXELS, read_pixels
from sensors.recording import Recording

MAX_FRAMES = 1800
MAX_FRAME_PIXELS = 640 * 480  # larger frames are shrunk as they are decoded
MAX_TOTAL_PIXELS = 64_000_000  # and so are those of a long recording

_FRAME_SUFFIXES = {
    ".bmp",
    ".gif",
    ".jpeg",
    ".jpg",
    ".pbm",
    ".pgm",
    ".png",
    ".ppm",
    ".tif",
    ".tiff",
    ".webp",
}
# Containers that hold their own data. Playlists and scripts, which name other files and URLs, are
# not among them, and FFmpeg is allowed no protocol with which to open anything itself.
_SELF_CONTAINED = {
    "format_whitelist": "asf,avi,dhav,flv,gif,h264,hevc,matroska,mov,mpeg,mpegts,yuv4mpegpipe",
    "protocol_whitelist": "none",
}
_END_SLACK_S = 0.25  # containers state their length only roughly


def read_video(path: Path) -> Recording:
    """Upright frames with square pixels: RGB where there is colour, otherwise grey."""
    return _read_folder(path) if path.is_dir() else _read_file(path)


def _read_folder(folder: Path) -> Recording:
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in _FRAME_SUFFIXES and not file.name.startswith(".")
    ]
    if not files:
        raise BadRecording("the folder holds no frames (image files)")
    _check_length(len(files))
    frames = []
    first_layout = None
    for file in natsorted(files, key=lambda file: file.stem, alg=ns.IGNORECASE):
        try:
            pixels = read_pixels(file)
        except BadRecording as error:
            raise BadRecording(f"{file.name}: {error}") from None
        height, width = pixels.shape[:2]
        layout = f"{width}×{height}, {8 * pixels.itemsize}-bit"
        first_layout = first_layout or layout
        if layout != first_layout:
            raise BadRecording(f"{file.name} is {layout} but the first frame is {first_layout}")
        size = _size_within_limits(width, height, len(files))
        if size != (width, height):
            shrunk = cv2.resize(pixels.astype(np.float32), size, interpolation=cv2.INTER_AREA)
            pixels = shrunk.astype(pixels.dtype)
        frames.append(pixels)
    return Recording(_stack(frames))


def _read_file(path: Path) -> Recording:
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", options=_SELF_CONTAINED, metadata_errors="ignore")
        except (av.FFmpegError, OSError):
            raise BadRecording("not a video file, or a damaged or unfinished one") from None
        with container:
            try:
                return _decode(container)
            except av.FFmpegError as error:
                raise BadRecording(f"damaged video ({error.strerror})") from None


def _decode(container: InputContainer) -> Recording:
    if not container.streams.video or container.streams.video[0].codec_context is None:
        raise BadRecording("the file holds no video that can be decoded")
    stream = container.streams.video[0]
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    stated_frames = stream.frames or _stated_length_s(container) * float(stream.guessed_rate or 0)
    count = min(math.ceil(stated_frames), MAX_FRAMES) or MAX_FRAMES
    stretch = float(stream.sample_aspect_ratio or 1)
    frames: list[NDArray[Any]] = []
    times_s = []
    size = None
    scaler = av.video.reformatter.VideoReformatter()
    for frame in _whole_frames(container):
        size = size or _size_within_limits(frame.width * stretch, frame.height, count)
        _check_length(len(frames) + 1)
        if len(frames) * size[0] * size[1] > 1.25 * MAX_TOTAL_PIXELS:
            raise BadRecording("damaged video (it is longer than it states)")
        pixels = scaler.reformat(frame, *size, format="rgb24", interpolation="AREA").to_ndarray()
        frames.append(np.rot90(pixels, round(frame.rotation / 90)))
        times_s.append(frame.time)
    if not frames:
        raise BadRecording("the video has no frames")
    if len({frame.shape for frame in frames}) > 1:
        raise BadRecording("the picture turns part-way through the video")
    times = np.array(times_s, float)
    return Recording(_stack(frames), times - times[0] if (np.diff(times) > 0).all() else None)


def _whole_frames(container: InputContainer) -> Iterator[av.VideoFrame]:
    """FFmpeg conceals damage and stops quietly at a cut; here both are errors."""
    stream = container.streams.video[0]
    end_s = 0.0
    for packet in container.demux():
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None and packet.time_base:
            end_s = max(end_s, float((stamp + (packet.duration or 0)) * packet.time_base))
        if packet.stream is not stream:
            continue
        if packet.is_corrupt:
            raise BadRecording("damaged or truncated video (a frame is incomplete)")
        for frame in stream.decode(packet):
            if frame.is_corrupt:
                raise BadRecording("damaged video (a frame is corrupt)")
            yield frame
    stated_s = _stated_length_s(container)
    if 0 < end_s < stated_s - _END_SLACK_S:
        raise BadRecording(f"truncated video ({end_s:.1f} s of {stated_s:.1f} s)")


def _stated_length_s(container: InputContainer) -> float:
    stream = container.streams.video[0]
    if container.format.name == "avi" and stream.time_base:
        # FFmpeg shortens the duration of a cut AVI to fit the file, but leaves its frame count.
        return float(stream.frames * stream.time_base)
    return (container.duration or 0) / av.time_base


def _check_length(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise BadRecording(f"more than {MAX_FRAMES:,} frames; cut it down to one walk")


def _size_within_limits(width: float, height: int, frames: int) -> tuple[int, int]:
    allowed = min(MAX_FRAME_PIXELS, MAX_TOTAL_PIXELS / frames)
    scale = min(1, math.sqrt(allowed / (width * height)))
    return max(1, int(width * scale)), max(1, int(height * scale))


def _stack(frames: list[NDArray[Any]]) -> NDArray[Any]:
    if any(frame.ndim == 3 and (frame[..., 1:] != frame[..., :1]).any() for frame in frames):
        return np.stack([each if each.ndim == 3 else np.dstack([each] * 3) for each in frames])
    return np.stack([each[..., 0] if each.ndim == 3 else each for each in frames])
