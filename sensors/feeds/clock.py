"""Capture times from a device's own clock, so that a frame that was held up is known to be old."""

from sensors.errors import SensorLost

MAX_DRIFT = 0.002  # seconds a second; far more than any two crystals differ by


class DeviceClock:
    """Takes the quickest delivery so far to have been instant."""

    def __init__(self, deadline_s: float, behind: str) -> None:
        """`behind` is the message, naming the fix, for a frame more than `deadline_s` late."""
        self._deadline_s = deadline_s
        self._behind = behind
        self._offset_s = float("inf")
        self._arrived_s = 0.0

    def captured_s(self, device_s: float, arrived_s: float) -> float:
        drifted_s = self._offset_s + MAX_DRIFT * (arrived_s - self._arrived_s)
        self._offset_s, self._arrived_s = min(drifted_s, arrived_s - device_s), arrived_s
        captured_s = min(device_s + self._offset_s, arrived_s)
        if arrived_s - captured_s > self._deadline_s:
            raise SensorLost(self._behind)
        return captured_s
