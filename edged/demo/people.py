"""Who comes to the demo's gate."""

from dataclasses import dataclass

RESIDENTS = 16
NEWCOMER = RESIDENTS  # the seed of whoever is enrolled from the console
ENROLMENT_VISITS = 3
STRANGER_EVERY = 3


@dataclass(frozen=True)
class Visitor:
    seed: int
    visit: int

    @property
    def label(self) -> str:
        if self.seed < RESIDENTS:
            return f"resident {resident_id(self.seed)}"
        return "the newcomer" if self.seed == NEWCOMER else "a stranger"


def whose_turn(turn: int, newcomer_has_come: bool) -> int:
    """Their seed."""
    if turn % STRANGER_EVERY == STRANGER_EVERY - 1:
        return NEWCOMER + turn
    return NEWCOMER if newcomer_has_come and turn % STRANGER_EVERY == 0 else turn % RESIDENTS


def resident_id(seed: int) -> str:
    return f"sim{seed + 1:02}"
