"""Runs the peripheral's end of an OSDP line, where this machine is the reader."""

import time
from collections.abc import Callable

import osdp
from osdp import Capability, CompletionStatus, LibFlag, commands

from sensors.osdp.line import LOG_LEVEL, Line
from sensors.osdp.settings import LineSettings

SILENCE_S = 3
# Panels insist on a light and a buzzer; their commands are acknowledged and ignored.
_CAPABILITIES = [
    (Capability.CardDataFormat, 1, 0),
    (Capability.LEDControl, 2, 1),
    (Capability.AudibleControl, 2, 1),
]


class PanelLink:
    """Presents cards to an access control panel. Without a key, it waits to be given one."""

    def __init__(
        self, settings: LineSettings, key: bytes | None, on_key: Callable[[bytes], None] | None
    ) -> None:
        self.line = Line(settings)
        self._on_key = on_key
        self._heard_s = float("-inf")
        self._unconfirmed = False
        self._carrier: bytes | None = None  # the packet that the card went out in
        flag = LibFlag.EnforceSecure if key else LibFlag.InstallMode
        self.device = osdp.PeripheralDevice(
            osdp.PDInfo(settings.address, self.line, key, flags=[flag], baud_rate=settings.baud),
            osdp.PDCapabilities(list(_CAPABILITIES)),
            LOG_LEVEL,
            self._on_command,
            self._on_sent,
        )

    def is_polled(self) -> bool:
        return time.monotonic() - self._heard_s <= SILENCE_S

    def turn(self, wait_s: float) -> None:
        device = self.device
        self.line.turn(device, wait_s)
        while device.get_command(timeout=-1):
            continue
        counted = device.get_metrics()  # since the last call
        if counted and counted.packets_received and not counted.nak_count and device.is_sc_active():
            self._heard_s = time.monotonic()
            # Only a new command shows that an answer arrived; a repeated one gets the same answer.
            if self._carrier not in (None, self.line.last_sent):
                self._unconfirmed = False

    def deliver(self, read: osdp.events.CardRead) -> None:
        self._unconfirmed, self._carrier = True, None
        self.device.submit_event(read)
        fault = "the panel did not take the card in time; check its wiring"
        self.line.finish(self.turn, lambda: not self._unconfirmed, fault)

    def close(self) -> None:
        self.line.close()

    def _on_sent(self, event: osdp.events.Event, status: CompletionStatus) -> None:
        if status is CompletionStatus.Ok:
            self._carrier = self.line.last_sent

    def _on_command(self, command: commands.Command) -> commands.Command | None:
        if isinstance(command, commands.Keyset) and self._on_key:
            self._on_key(command.data)
        elif isinstance(command, commands.Keyset | commands.Comset):
            raise osdp.NakError  # the change would be forgotten at the next start
        elif isinstance(command, commands.Status) and command.type is osdp.StatusReportType.Local:
            return commands.Status(type=command.type, report=bytes(2))  # no tamper, no power fault
        return None
