"""What to tell the person at the gate after a decision."""

from edged.access.authenticator import Claim
from edged.records.decision import Decision
from edged.records.person import Factors
from edged.records.reason import Reason
from sensors.reader import Prompt

_WORTH_ANOTHER_TRY = {
    Reason.UNUSABLE_SAMPLE,
    Reason.MULTIPLE_PEOPLE,
    Reason.NOT_LIVE,
    Reason.CONFLICT,
    Reason.WRONG_PIN,
    Reason.INCOMPLETE,
    Reason.TOO_LATE,
    Reason.INTERNAL_ERROR,
}
_HELPED_BY_A_CARD = {Reason.NO_MATCH, Reason.AMBIGUOUS, Reason.INSUFFICIENT_EVIDENCE}


def prompt_after(decision: Decision | None, claim: Claim | None, has_reader: bool) -> Prompt:
    if decision and decision.accepted:
        return Prompt.ACCEPTED
    if claim and claim.takes_pin:
        return Prompt.ENTER_PIN
    if decision is None:
        return Prompt.READY
    card_would_help = has_reader and decision.presented is Factors.BIOMETRIC
    if card_would_help and decision.reason in {*_HELPED_BY_A_CARD, Reason.SLOW_DOWN}:
        return Prompt.USE_CARD
    if decision.reason is Reason.CARD_REQUIRED:
        return Prompt.USE_CARD
    is_worth_it = decision.reason in _WORTH_ANOTHER_TRY | _HELPED_BY_A_CARD
    return Prompt.TRY_AGAIN if is_worth_it else Prompt.REFUSED
