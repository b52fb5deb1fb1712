"""Who would be admitted if the stranger rate were set otherwise."""

from dataclasses import dataclass

import numpy as np

from edged.evaluation.results import Results
from edged.records.reason import Reason
from edged.vision.arrays import Array


@dataclass(frozen=True)
class AdmissionCurve:
    """Fractions at each setting; NaN where the protocol has no such attempt."""

    genuine: Array
    strangers: Array


def admission_curve(results: Results, stranger_rates: Array) -> AdmissionCurve:
    """A visit refused for anything but its score stays refused at every setting."""
    people = results.people
    genuine, strangers = [], []
    for outcome in results.outcomes:
        verdict, who = outcome.verdict, outcome.attempt.person
        scored = verdict.reason in (Reason.MATCH, Reason.NO_MATCH) and len(outcome.scores) > 0
        score = verdict.fused_score if scored else -np.inf
        if who not in results.protocol.enrolments:
            strangers.append(score)
        elif scored and who == (
            verdict.person or people[outcome.candidates[outcome.scores.argmax()]]
        ):
            genuine.append(score)
        else:
            genuine.append(-np.inf)

    def admitted(scores: list[float]) -> Array:
        refused = np.searchsorted(np.sort(scores), -np.log10(stranger_rates))
        return 1 - refused / (len(scores) or np.nan)

    return AdmissionCurve(admitted(genuine), admitted(strangers))
