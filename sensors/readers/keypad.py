"""Gathers key presses into PINs."""

PAUSE_S = 5  # after this, the digits so far may be someone else's
MOST_DIGITS = 32  # longer than any PIN, so that what is cut short is still wrong
_ENTER = b"#\r"  # OSDP sends # as a carriage return


class Keypad:
    def __init__(self) -> None:
        self._digits = ""
        self._pressed_s = float("-inf")

    def press(self, keys: bytes, now_s: float) -> list[str]:
        """Returns the PINs that # ended. Any other key but a digit, such as *, starts again."""
        if now_s - self._pressed_s > PAUSE_S:
            self.clear()
        self._pressed_s = now_s
        pins = []
        for key in keys:
            if key in b"0123456789":
                self._digits = (self._digits + chr(key))[:MOST_DIGITS]
                continue
            if key in _ENTER and self._digits:
                pins.append(self._digits)
            self.clear()
        return pins

    def clear(self) -> None:
        self._digits = ""
