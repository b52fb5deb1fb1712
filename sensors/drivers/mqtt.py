"""Reads image files from MQTT messages, as the frames of a stream or as one whole sample each."""

import ctypes
import os
from pathlib import Path
from typing import ClassVar, Literal

from sensors import limits
from sensors.broker import BrokerMessage
from sensors.contract import Output, Sensor, SensorContext
from sensors.errors import BadRecording, SensorLost
from sensors.feeds.grabber import DEADLINE_S, Deadline, Subscription, Topic
from sensors.formats.read import read_recording
from sensors.frame import Frame, LiveFrame, Plane
from sensors.recording import Medium, Recording
from sensors.settings import Settings

_LIBC = ctypes.CDLL(None, use_errno=True)
_CLOSE_ON_EXEC = 1
_FIX = 'start its publisher, or set each_message = "sample" if that sends one image a person'


class MqttSensorSettings(Settings):
    topic: Topic
    # The safer mistake: samples taken for a stream are reported as a silent sensor, whereas a
    # stream taken for samples would be decided frame by frame, with nobody counting people.
    each_message: Literal["frame", "sample"] = "frame"
    deadline_seconds: Deadline = DEADLINE_S


class MqttSensor(Sensor):
    settings: ClassVar = MqttSensorSettings

    @classmethod
    def output(cls, settings: MqttSensorSettings) -> Output:
        return Output.STREAM if settings.each_message == "frame" else Output.SAMPLES

    def __init__(self, settings: MqttSensorSettings, context: SensorContext) -> None:
        self._medium = context.medium or Medium.IMAGE
        is_stream = self.output(settings) is Output.STREAM
        if is_stream and self._medium is Medium.SKELETON:
            raise SensorLost('images hold no skeleton; use `tracker`, or each_message = "sample"')
        self._topic = Subscription(context.connect, settings.topic, settings.deadline_seconds)
        self._stream = self._topic.grabber(_live_frame, _FIX) if is_stream else None

    def read(self, timeout_s: float) -> Frame | LiveFrame | None:
        if self._stream:
            return self._stream.take(timeout_s)
        if (message := self._topic.next(timeout_s)) is None:
            return None
        try:
            return Frame(message.arrived_s, _decode(message.payload, self._medium))
        except BadRecording as error:
            return Frame(message.arrived_s, problem=str(error))

    def close(self) -> None:
        if self._stream:
            self._stream.close()


def _live_frame(message: BrokerMessage) -> LiveFrame:
    image = _decode(message.payload, Medium.IMAGE).frames[0]
    return LiveFrame(message.arrived_s, {Plane.IMAGE: image})


def _decode(payload: bytes, medium: Medium) -> Recording:
    """Decodes a message exactly as a file, but in memory: probes are never written to a disk."""
    limits.check_bytes(len(payload), limits.MESSAGE_BYTES, "a message")
    # Portable builds of Python, such as conda-forge's, leave out os.memfd_create.
    if (descriptor := _LIBC.memfd_create(b"message", _CLOSE_ON_EXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    with os.fdopen(descriptor, "wb") as file:
        file.write(payload)
        file.flush()
        return read_recording(Path(f"/proc/self/fd/{file.fileno()}"), medium)
