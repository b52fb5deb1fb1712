"""What the gate did about one visit. One record feeds the journal, the door and MQTT."""

import math
from dataclasses import dataclass
from typing import Any

from edged.records.reason import Reason
from edged.records.verdict import Verdict


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: Reason
    person: str | None  # who was recognised, even if a rule then refused them
    latency_ms: float

    @property
    def accepted(self) -> bool:
        return self.reason is Reason.MATCH and self.person is not None

    def body(self) -> dict[str, Any]:
        """The message, less the journal's own fields."""
        verdict = self.verdict
        body = {
            "decision": "accept" if self.accepted else "reject",
            "reason": str(self.reason),
            "person": self.person,
            "fused_score": _shown(verdict.fused_score),
            "threshold": _shown(verdict.threshold),
            "scores": {str(trait): _shown(score) for trait, score in verdict.scores.items()},
            "missing": {str(trait): str(why) for trait, why in verdict.missing.items()},
            "latency_ms": round(self.latency_ms),
        }
        if verdict.problems:
            body["problems"] = {str(trait): why for trait, why in verdict.problems.items()}
        return body


def _shown(score: float) -> float:
    """Rounded down, so that a score just under the threshold never appears to reach it."""
    return math.floor(score * 100 + 1e-9) / 100
