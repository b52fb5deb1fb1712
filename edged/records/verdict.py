"""Records what recognition concluded about one visit, before any access rule."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edged.records.reason import Absence, Reason
from edged.records.trait import Trait


@dataclass(frozen=True)
class Verdict:
    """A score s means: a stranger reaches this against today's gallery once in 10^s visits."""

    reason: Reason
    threshold: float
    person: str | None = None  # set only with Reason.MATCH
    fused_score: float = 0.0
    scores: Mapping[Trait, float] = field(default_factory=dict)
    missing: Mapping[Trait, Absence] = field(default_factory=dict)
    problems: Mapping[Trait, str] = field(default_factory=dict)  # why a sample was unusable
    stage_ms: Mapping[str, float] = field(default_factory=dict)
    # The candidates, higher is more alike. For evaluation; it never leaves the process.
    ranking: Mapping[str, float] = field(default_factory=dict, repr=False)
    follows_failed_look: bool = False  # in the same attempt, whose scores this may not hold
    is_replay: bool = False  # a sample was not new, so even a match opens nothing
