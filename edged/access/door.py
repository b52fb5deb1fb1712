"""Decides when the lock is released, and what the door's inputs mean.

The lock is released only for a grant in date, a press of the exit button, a hold-open or the
fire input, and the first two end by themselves. Lockdown stops grants and hold-open; it never
stops the way out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from edged.access.settings import DoorSettings

GRANT_LIFE_S = 1.0
LATCH_GRACE_S = 1.0  # a door pushed as it relocks reaches its contact a moment later
REBOUND_S = 0.5  # a door that swings shut may bounce off its frame before it latches
TURNSTILE_CREDIT_S = 10.0  # its controller keeps a pulse about this long, waiting for a push
TURNSTILE_GAP_S = 0.2  # between two pulses, for its controller to count both
HOLD_STEP_S = 3.0  # a hold is renewed in steps, so that a relay's own timer still protects it


class Mode(StrEnum):
    NORMAL = "normal"
    LOCKDOWN = "lockdown"
    HOLD_OPEN = "hold_open"


@dataclass(frozen=True)
class Grant:
    """Allows one release of the lock, if it is served within `GRANT_LIFE_S`."""

    made_s: float
    cause: Mapping[str, Any]  # repeated in each event about it
    card: str | None = field(default=None, repr=False)  # for a panel that takes card numbers


class Door:
    """Tracks one door. After any call, its relay should be on until `released_until_s`, if set."""

    def __init__(
        self, settings: DoorSettings, mode: Mode = Mode.NORMAL, transit_s: float = 0
    ) -> None:
        self.mode = mode
        self.released_until_s: float | None = None
        self.released_for: Grant | None = None  # None during a hold
        self.events: list[dict[str, Any]] = []  # for the caller to take
        self.alarms: set[str] = set()
        self._settings = settings
        self._life_s = GRANT_LIFE_S - transit_s
        self._levels: dict[str, bool] = {}
        self._waiting: list[Grant] = []
        self._locked_s = float("-inf")
        self._closed_s = float("-inf")
        self._unused: list[tuple[Grant, float]] = []  # releases not yet passed on, and until when
        self._open_since_s: float | None = None

    @property
    def is_open(self) -> bool | None:
        return self._levels.get("contact")

    def grant(self, grant: Grant, now_s: float) -> None:
        self._waiting.append(grant)
        self.tick(now_s)

    def set_mode(self, mode: Mode, made_s: float, now_s: float) -> None:
        if mode is Mode.HOLD_OPEN and not self._is_in_date(made_s, now_s):
            self._note("unlock_failed", cause="the hold-open had expired")
            mode = Mode.NORMAL
        self.mode = mode
        if mode is Mode.LOCKDOWN and self.released_for and not _is_exit(self.released_for):
            self._lock(now_s)
        self.tick(now_s)

    def sense(self, levels: Mapping[str, bool], now_s: float) -> None:
        """Takes input levels: true is "contact" open, "exit" pressed or "fire" raised.

        A first reading is no edge.
        """
        before, self._levels = self._levels, {**self._levels, **levels}
        if levels.get("exit") and before.get("exit") is False:
            self._waiting.append(Grant(now_s, {"by": "exit_button"}))
        if "fire" in levels and levels["fire"] != before.get("fire", False):
            self._alarm("fire", levels["fire"])
        self.tick(now_s)
        if levels.get("contact") and not before.get("contact"):
            self._open_since_s = now_s
            if "contact" in before:
                self._opened(now_s)
        elif levels.get("contact") is False:
            if before.get("contact") and "door_forced" not in self.alarms:
                self._closed_s = now_s
            self._open_since_s = None
            self._alarm("door_forced", False)
            self._alarm("door_held", False)

    def relay_is_off(self, now_s: float) -> None:
        """Starts the gap before a turnstile's next pulse, however long the relay took."""
        self._locked_s = now_s

    def tick(self, now_s: float) -> None:
        until_s = self.released_until_s
        if self._is_held:
            if until_s is None or self.released_for or until_s - now_s < HOLD_STEP_S / 2:
                self.released_until_s, self.released_for = now_s + HOLD_STEP_S, None
        elif until_s is not None and (now_s >= until_s or self.released_for is None):
            self._lock(now_s)
        self._waiting = [grant for grant in self._waiting if not self._serve(grant, now_s)]
        if self._open_since_s is not None:
            if self._is_held:
                self._open_since_s = now_s
            elif now_s - self._open_since_s >= self._settings.held_open_seconds:
                self._alarm("door_held", True)

    @property
    def _is_held(self) -> bool:
        return self.mode is Mode.HOLD_OPEN or self._levels.get("fire", False)

    @property
    def _is_turnstile(self) -> bool:
        return self._settings.kind == "turnstile"

    def _serve(self, grant: Grant, now_s: float) -> bool:
        """Serves or refuses a grant. Returns False if it must wait for the turnstile."""
        is_barred = self.mode is Mode.LOCKDOWN and not _is_exit(grant)
        if is_barred or not self._is_in_date(grant.made_s, now_s):
            self._note("unlock_failed", **grant.cause, cause="lockdown" if is_barred else "expired")
            return True
        if not self._is_held:
            is_busy = self.released_for or now_s - self._locked_s < TURNSTILE_GAP_S
            if is_busy and self._is_turnstile:
                return False
            self.released_until_s, self.released_for = now_s + self._settings.unlock_seconds, grant
        # A turnstile counts its pulses; a door is simply released.
        waits_s = TURNSTILE_CREDIT_S if self._is_turnstile else LATCH_GRACE_S
        earlier = self._still_unused(now_s) if self._is_turnstile else []
        self._unused = [*earlier, (grant, now_s + self._settings.unlock_seconds + waits_s)]
        if self._open_since_s is not None:
            self._open_since_s = now_s
        self._note("unlocked", **grant.cause)
        return True

    def _opened(self, now_s: float) -> None:
        self._unused = self._still_unused(now_s)
        just_locked = now_s - self._locked_s <= LATCH_GRACE_S
        is_unlatched = just_locked or now_s - self._closed_s <= REBOUND_S
        if self._unused and (self._is_turnstile or self.released_until_s or just_locked):
            # The newest is used, since whoever had an older one may have walked away.
            self._note("passed", **self._unused.pop()[0].cause)
        elif not self._is_held and (self._is_turnstile or not is_unlatched):
            self._alarm("door_forced", True)
        # A grant is for one passage, so whoever follows finds it locked.
        if self.released_for:
            self._lock(now_s)

    def _is_in_date(self, made_s: float, now_s: float) -> bool:
        return 0 <= now_s - made_s <= self._life_s

    def _still_unused(self, now_s: float) -> list[tuple[Grant, float]]:
        return [(grant, until_s) for grant, until_s in self._unused if now_s <= until_s]

    def _lock(self, now_s: float) -> None:
        self.released_until_s, self.released_for, self._locked_s = None, None, now_s

    def _alarm(self, name: str, is_raised: bool) -> None:
        if is_raised != (name in self.alarms):
            self.alarms ^= {name}
            self._note(name if is_raised else f"{name}_cleared")

    def _note(self, event: str, **details: Any) -> None:
        self.events.append({"event": event, **details})


def _is_exit(grant: Grant) -> bool:
    return grant.cause == {"by": "exit_button"}
