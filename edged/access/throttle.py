"""Slows down whoever keeps being rejected."""

from dataclasses import dataclass


@dataclass
class Throttle:
    """Allows a burst of rejects, and after that one attempt in each `every_s`."""

    burst: int
    every_s: float
    _clear_s: float = float("-inf")  # when all rejects so far will have been forgiven

    def allows(self, now_s: float) -> bool:
        return self._clear_s - now_s <= (self.burst - 1) * self.every_s

    def rejected(self, now_s: float) -> None:
        self._clear_s = max(self._clear_s, now_s) + self.every_s

    def accepted(self) -> None:
        """Forgives one reject, so that a busy lane's own retries never add up."""
        self._clear_s -= self.every_s
