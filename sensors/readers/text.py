"""Finds cards in the characters that a serial reader sends."""

import re
from functools import reduce
from operator import xor
from typing import Literal

Framing = Literal["lines", "em4100"]

PAUSE_S = 0.5  # no reader stops this long in the middle of a card
REPEAT_S = 1.5  # some modules repeat a card for as long as it is near
LONGEST_BYTES = 80
_ENDS = {"lines": rb"[\r\n\x03]", "em4100": rb"\x03"}
_DIGIT = re.compile(rb"[0-9A-Fa-f]")
_LINE = re.compile(rb"\x02?\s*([0-9A-Fa-f]+(?:[ :,/-]+[0-9A-Fa-f]+)*)\s*")
_EM4100 = re.compile(rb"\x02([0-9A-Fa-f]{12})\r?\n?\Z")


class CardText:
    """Finds whole cards only: a line whose start was missed would give another number."""

    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._partial = b""
        self._is_spoilt = False
        self._fed_s = float("-inf")
        self._last = "", float("-inf")

    def feed(self, data: bytes, now_s: float) -> list[str]:
        if not data:
            return []
        if self._partial and now_s - self._fed_s > PAUSE_S:
            self._is_spoilt |= bool(_DIGIT.search(self._partial))  # not by a prompt or by noise
            self._partial = b""
        self._fed_s = now_s
        *pieces, partial = re.split(_ENDS[self._framing], self._partial + data)
        self._partial = partial[-LONGEST_BYTES - 1 :]
        cards = []
        for piece in pieces:
            card = _em4100(piece) if self._framing == "em4100" else self._line(piece)
            self._is_spoilt = False
            if card:
                (last, seen_s), self._last = self._last, (card, now_s)
                if card != last or now_s - seen_s > REPEAT_S:
                    cards.append(card)
        return cards

    def _line(self, piece: bytes) -> str | None:
        is_whole = not self._is_spoilt and len(piece) <= LONGEST_BYTES
        return match[1].decode() if is_whole and (match := _LINE.fullmatch(piece)) else None


def _em4100(piece: bytes) -> str | None:
    """Returns the number in a hex frame: a version byte, the card's four bytes, and their XOR."""
    if not (match := _EM4100.search(piece)):
        return None
    frame = bytes.fromhex(match[1].decode())
    return None if reduce(xor, frame) else str(int.from_bytes(frame[1:5]))
