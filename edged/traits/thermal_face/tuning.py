"""Constants that several steps share."""

LEAST_HEAD_PX = 24  # across; under this an eye is three pixels wide
