"""What an operator at the hub may have a gate do: capture samples, or make templates."""

from collections.abc import Callable
from typing import Any

import msgpack

from edged.fleet.messages import Errand, Outcome
from edged.operations.capture import begin_capture, end_capture, next_capture, working_sensors
from edged.operations.gate_templates import extract_lent
from edged.operations.site import Site
from edged.records.actor import acting_as
from edged.records.errors import BadInput
from edged.signing.envelope import MAX_ENVELOPE_BYTES

MOST_RESULT_BYTES = MAX_ENVELOPE_BYTES - (1 << 20)  # the rest of the report needs room too
_ALLOWED: list[Callable[..., Any]] = [
    *(begin_capture, end_capture, next_capture, working_sensors),
    extract_lent,
]


def run_errand(site: Site, errand: Errand) -> Outcome:
    operation = next((each for each in _ALLOWED if each.__name__ == errand.name), None)
    try:
        if operation is None:
            raise BadInput("its edged is older than the hub's; upgrade it")
        with acting_as(errand.by):
            result = operation(site, *errand.arguments)
            if operation is begin_capture:
                site.journal.event("capture_requested")
        if len(msgpack.packb(result)) > MOST_RESULT_BYTES:
            raise BadInput("the capture is too large to send; lower the camera's resolution")
    except BadInput as error:
        return Outcome(errand.id, None, str(error))
    return Outcome(errand.id, result, "")
