"""What can go wrong between a device or file and a frame."""


class BadRecording(Exception):
    """A file holds no recording of the kind asked for. The message is one line naming the cause."""


class SensorLost(Exception):
    """The device or feed is gone; opening it again later may work."""
