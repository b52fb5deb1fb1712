"""Receives pictures from a V4L2 device, an RTSP stream or an MJPEG stream, through FFmpeg."""

import errno
import time
from collections.abc import Callable, Generator, Mapping
from typing import TypeAlias

import av
from av.container import InputContainer

from sensors import limits
from sensors.errors import BadRecording, SensorLost
from sensors.feeds.address import is_device, redacted
from sensors.feeds.grabber import FIRST_FRAME_S, DeviceClock, FrameGrabber
from sensors.formats.video_file import ANY_TAGS
from sensors.frame import LiveFrame

# What FFmpeg reads while it examines a stream comes out late, so it examines very little.
_PROMPTLY = {"probesize": "32", "analyzeduration": "1", "fpsprobesize": "0"}
_DEMUXERS = {
    # Over UDP a lost packet smears the picture until the next key frame.
    "rtsp": ("rtsp", {"rtsp_transport": "tcp", "allowed_media_types": "video"}),
    # A proxy from the environment would be shown the password and everyone's picture.
    "http": ("mpjpeg", {"protocol_whitelist": "http,tcp", "http_proxy": ""}),
}
_NOT_A_CAMERA = "it captures no video; list the cameras with `v4l2-ctl --list-devices`"
_DEVICE_FIXES = {
    errno.ENOENT: "plug it in, and name it by its link in /dev/v4l/by-id",
    errno.EACCES: "add this user to the group `video`",
    errno.EBUSY: "stop the other program that is using it",
    errno.ENOTTY: _NOT_A_CAMERA,
    errno.ENODEV: f"it was unplugged, or {_NOT_A_CAMERA}",
    errno.EINVAL: "compare the settings with `v4l2-ctl --list-formats-ext`",
}
_BAD_LOGIN = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)

_Picture: TypeAlias = "av.VideoFrame | av.Packet[av.VideoStream]"
_Pictures = Generator[tuple[float, _Picture]]


class VideoFeed(FrameGrabber[tuple[float, _Picture]]):
    def __init__(
        self,
        source: str,
        deadline_s: float,
        options: Mapping[str, str],
        convert: Callable[[float, av.VideoFrame], LiveFrame | None],
    ) -> None:
        """Opens the camera, with FFmpeg's V4L2 `options`. `convert` may raise BadRecording."""
        self._source = source
        self._jpeg = av.CodecContext.create("mjpeg", "r")
        self._jpeg.options = {"max_pixels": str(limits.CAMERA_PIXELS), "err_detect": "explode"}
        super().__init__(
            self._pictures(options),
            lambda new: convert(new[0], self._decoded(new[1])),
            deadline_s,
            f"the camera at {redacted(source)}",
            "check its power and its cable",
        )

    def _pictures(self, options: Mapping[str, str]) -> _Pictures:
        try:
            with open_camera(self._source, self._deadline_s, options) as container:
                yield from self._timed(container)
        except (av.error.ExitError, av.error.TimeoutError):
            return
        except av.FFmpegError as error:
            # Its own text quotes the URL, password and all.
            raise SensorLost(f"{self._name}: {error.strerror}; {self._fix(error)}") from None
        raise SensorLost(f"{self._name} ended its stream; {self._fix(None)}")

    def _timed(self, container: InputContainer) -> _Pictures:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise SensorLost(f"{self._name} offers no video to decode; choose H.264 or MJPEG on it")
        stream = container.streams.video[0]
        stream.codec_context.options = {"max_pixels": str(limits.CAMERA_PIXELS)}
        is_jpeg = stream.codec_context.name == "mjpeg"
        has_clock = container.format.name != "mpjpeg"  # for which FFmpeg makes times up
        behind = f"{self._name} is falling behind; choose a smaller or slower stream"
        clock = DeviceClock(self._deadline_s, behind)
        for packet in container.demux(stream):
            if packet.is_corrupt or not packet.size:
                continue
            # A JPEG stands alone, so only those that are taken need decoding.
            for picture in [packet] if is_jpeg else _decode(stream.codec_context, packet):
                captured_s = time.monotonic()
                if has_clock and picture.pts is not None and stream.time_base:
                    captured_s = clock.captured_s(float(picture.pts * stream.time_base), captured_s)
                yield captured_s, picture

    def _decoded(self, picture: _Picture) -> av.VideoFrame:
        frames = [picture] if isinstance(picture, av.VideoFrame) else _decode(self._jpeg, picture)
        if not frames:
            raise BadRecording("damaged pictures; check its cable, and that it is set to MJPEG")
        return frames[0]

    def _fix(self, error: av.FFmpegError | None) -> str:
        if is_device(self._source):
            return _DEVICE_FIXES.get((error and error.errno) or 0, "check its cable")
        if isinstance(error, _BAD_LOGIN):
            return "check the user and the password in `source`"
        if isinstance(error, OSError):
            return "check its power, its address and the network"
        return "check that it is running, and that `source` is its RTSP or MJPEG stream"


def open_camera(source: str, deadline_s: float, options: Mapping[str, str]) -> InputContainer:
    demuxer, own = ("v4l2", options) if is_device(source) else _DEMUXERS[source.partition(":")[0]]
    container: InputContainer = av.open(
        source,
        "r",
        format=demuxer,
        container_options={**_PROMPTLY, **own},
        timeout=deadline_s + FIRST_FRAME_S,
        **ANY_TAGS,
    )
    return container


def _decode(
    decoder: av.VideoCodecContext, packet: "av.Packet[av.VideoStream]"
) -> list[av.VideoFrame]:
    """Returns a packet's pictures, without damaged ones or those before the first key frame."""
    try:
        return [frame for frame in decoder.decode(packet) if not frame.is_corrupt]
    except av.FFmpegError:
        return []
