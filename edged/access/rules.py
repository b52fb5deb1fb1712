"""Whether someone who was recognised may enter."""

from edged.records.decision import Decision
from edged.records.person import Person
from edged.records.reason import Reason
from edged.records.verdict import Verdict


def judge(verdict: Verdict, person: Person | None, latency_ms: float) -> Decision:
    """`person` is the roster's record at this moment, which may be newer than the gallery."""
    if verdict.reason is not Reason.MATCH:
        return Decision(verdict, verdict.reason, None, latency_ms)
    if person is None:
        return Decision(verdict, Reason.NO_MATCH, None, latency_ms)
    reason = Reason.REVOKED if person.revoked else Reason.MATCH
    return Decision(verdict, reason, person.id, latency_ms)
