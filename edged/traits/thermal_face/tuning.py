"""Constants that several steps share."""

LEAST_HEAD_PX = 26  # across; under this an eye is three pixels wide
HEAD_HEIGHT = 1.36  # head widths from hairline or crown to chin
