"""An existing access panel. To it edged is an OSDP reader, which reads the person's card."""

from contextlib import closing
from typing import ClassVar

from osdp.events import CardRead
from pydantic import Field

from edged.relays.contract import Polled, Relay, Surroundings
from sensors.osdp.pairing import SaveSecret, save_key
from sensors.osdp.panel_link import PanelLink
from sensors.osdp.settings import LineSettings, read_key
from sensors.readers.wiegand import SHORTEST_BITS, encode

FIRST_POLL_S = 20  # A panel tries a missing reader only now and then.
PAIRING_S = 120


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

    def __init__(self, settings: PanelSettings, surroundings: Surroundings) -> None:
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
