"""When the lock is released. It is released only by a grant in date, and only for its time."""

from dataclasses import dataclass

GRANT_LIFE_S = 1.0


@dataclass
class Door:
    unlock_seconds: float
    relock_s: float | None = None  # None while locked

    def grant(self, made_s: float, now_s: float) -> bool:
        """Whether the grant was honoured. One that comes while unlocked starts the time anew."""
        if not 0 <= now_s - made_s <= GRANT_LIFE_S:
            return False
        self.relock_s = now_s + self.unlock_seconds
        return True

    def is_due_to_lock(self, now_s: float) -> bool:
        return self.relock_s is not None and now_s >= self.relock_s

    def lock(self) -> None:
        self.relock_s = None
