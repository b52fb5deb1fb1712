"""What a sensor hands over."""

from dataclasses import dataclass

from sensors.recording import Recording


@dataclass(frozen=True)
class Frame:
    """A whole sample, or the reason why one that arrived could not be read."""

    captured_s: float  # on the monotonic clock, which all processes share
    recording: Recording | None = None
    problem: str = ""
