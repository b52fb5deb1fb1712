"""A stand-in for a GPIO chip, behind gpiod's `request_lines` and with its real LineSettings.

It keeps what the kernel documents: logical values against active_low, pull-ups, one holder for a
line, and errors for a wrong offset or direction.
"""

import errno

from gpiod import RequestReleasedError
from gpiod.line import Bias, Direction, Value

LINES = 28


class Chip:
    def __init__(self, monkeypatch):
        self.is_present = True
        self.grounded = set()  # the lines whose switch is closed
        self.driven = []  # each line and whether it was made high, in order
        self.held = set()
        monkeypatch.setattr("gpiod.request_lines", lambda *a, **k: Request(self, *a, **k))

    def is_high(self, line):
        return dict(self.driven)[line]


class Request:
    def __init__(self, chip, path, config, consumer):
        if not chip.is_present:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", path)
        if max(config) >= LINES:
            raise ValueError("line offset of out range")
        if chip.held & config.keys():
            raise OSError(errno.EBUSY, "Device or resource busy")
        self._chip, self._config = chip, config
        chip.held |= config.keys()
        for line, settings in config.items():
            if settings.direction is Direction.OUTPUT:
                self.set_value(line, settings.output_value)

    def get_value(self, line):
        settings = self._settings(line)
        if settings.direction is Direction.OUTPUT:
            is_high = self._chip.is_high(line)
        else:
            assert settings.bias is Bias.PULL_UP, "the line would float"
            is_high = line not in self._chip.grounded
        return Value.ACTIVE if is_high != settings.active_low else Value.INACTIVE

    def set_value(self, line, value):
        settings = self._settings(line)
        if settings.direction is not Direction.OUTPUT:
            raise PermissionError(errno.EPERM, "Operation not permitted")
        self._chip.driven.append((line, (value is Value.ACTIVE) != settings.active_low))

    def release(self):
        self._chip.held -= (self._config or {}).keys()
        self._config = None

    def _settings(self, line):
        if self._config is None:
            raise RequestReleasedError
        if not self._chip.is_present:
            raise OSError(errno.ENODEV, "No such device")
        return self._config[line]
