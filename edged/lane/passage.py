"""One person's stay in the lane."""

from dataclasses import dataclass, field
from enum import Enum, auto

from edged.lane.evidence import Evidence
from edged.lane.look_schedule import LookSchedule
from edged.lane.settings import LaneSettings


class Ending(Enum):
    LEFT = auto()  # and the lane is empty
    REPLACED = auto()  # someone else may now be at the door
    LOST = auto()  # the sensors that saw them have stalled


@dataclass
class Passage:
    began_s: float
    earliest_s: float  # what was captured before this is not theirs
    follows_another: bool  # with no empty lane between, so it may be the same person
    seen_s: float
    attempt: LookSchedule | None  # None once it has been decided
    evidence: Evidence = field(default_factory=Evidence)
    tracks: dict[str, float] = field(default_factory=dict)  # by stream
    heard: set[str] = field(default_factory=set)  # sensors that have had their turn
    crowded_since: dict[str, float] = field(default_factory=dict)  # by leading stream
    ending: Ending | None = None
    is_further_on: bool = False  # it began at a stream that the last person had not reached
    is_admitted: bool = False
    is_capture: bool = False  # for an enrolment: it is never decided

    def try_again(self, settings: LaneSettings, now_s: float) -> None:
        """A camera cannot always tell that another person has stepped in, so old samples go."""
        self.attempt = LookSchedule(settings, now_s)
        self.evidence.drop_before(now_s - settings.decide_seconds)
