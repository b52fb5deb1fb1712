"""Opens the door through an access panel, by posing as an OSDP reader of the person's card."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import ClassVar

import osdp
from osdp import Capability, CompletionStatus, LibFlag, commands
from osdp.events import CardRead
from pydantic import Field

from edged.relays.contract import Polled, Relay, RelayContext
from sensors.osdp.bus import SaveSecret, save_key
from sensors.osdp.line import LOG_LEVEL, Line
from sensors.osdp.settings import LineSettings, read_key
from sensors.osdp.wiegand import SHORTEST_BITS, encode

SILENCE_S = 3
# Panels insist on a light and a buzzer; their commands are acknowledged and ignored.
_CAPABILITIES = [
    (Capability.CardDataFormat, 1, 0),
    (Capability.LEDControl, 2, 1),
    (Capability.AudibleControl, 2, 1),
]
FIRST_POLL_S = 20  # A panel tries a missing reader only now and then.
PAIRING_S = 120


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


class PanelSettings(LineSettings):
    card_bits: int = Field(default=26, ge=SHORTEST_BITS, le=200)


class Panel(Relay):
    settings: ClassVar = PanelSettings
    takes_cards = True
    is_controller = True
    is_chatty = True

    @staticmethod
    def pair(settings: PanelSettings, save: SaveSecret) -> None:
        """Waits for the panel to choose a key, and saves it."""
        if settings.key_file.exists():
            raise OSError(f"{settings.key_file} exists; delete it to take a new key from the panel")
        keys: list[bytes] = []
        with closing(PanelLink(settings, None, keys.append)) as link:
            fault = "the panel sent no key; tell it to pair with this reader"
            link.line.finish(link.turn, lambda: keys, fault, PAIRING_S)
        save_key(settings.key_file, keys[-1], save)

    def __init__(self, settings: PanelSettings, context: RelayContext) -> None:
        self._bits = settings.card_bits
        self._silent = (
            f"no panel polls address {settings.address} on {settings.port} with this key;"
            " check the wiring, the baud and the panel's reader settings"
        )
        self._link = link = PanelLink(settings, read_key(settings.key_file), None)
        try:
            link.line.finish(link.turn, link.is_polled, self._silent, FIRST_POLL_S)
        except OSError:
            link.close()
            raise

    def objection(self, card: str | None) -> str | None:
        if card is None:
            return "the panel needs a card number"
        return None if encode(card, self._bits) else f"the card does not fit {self._bits} bits"

    def unlock(self, seconds: float, card: str | None) -> None:
        if not (card and (bits := encode(card, self._bits))):
            raise OSError(self.objection(card))
        self._link.deliver(CardRead(data=bits.data, bits=bits.length))

    def lock(self) -> None:
        """Does nothing, since the panel relocks."""

    def poll(self) -> Polled:
        self._link.turn(0)
        if not self._link.is_polled():
            raise OSError(self._silent)
        return Polled()

    def close(self) -> None:
        self._link.close()
