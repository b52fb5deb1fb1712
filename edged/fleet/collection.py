"""Copies a gate's journal into the hub's, each entry once and in order."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from edged.access.settings import Direction
from edged.fleet.messages import Report
from edged.store.gates import Gates
from edged.store.journal import Journal, JournalRow, chain
from edged.store.passages import Passages, SharedPassage


class _Head(BaseModel):
    gate: str
    time: str


class _Passed(_Head):
    person: str  # a surrogate
    zone: str
    direction: Direction


def collect(name: str, report: Report, gates: Gates, journal: Journal, passages: Passages) -> int:
    """The position reached. Entries after a gap are left for the gate to send again."""
    start, chained = gates.collected(name, report.epoch)
    position = start
    for row in report.journal:
        if row.position != position + 1:
            continue
        is_own = _is_by(name, row)
        if not is_own or chain(chained, row.position, row.topic, row.text) != row.hash:
            journal.event("journal_broken", at_gate=name, position=row.position)
        if is_own:
            journal.adopt(row.topic, row.text)
            with suppress(ValidationError):
                passed = _Passed.model_validate_json(row.text)
                passage = SharedPassage(passed.person, passed.direction, passed.time)
                passages.merge(passed.zone, passage)
        position, chained = row.position, row.hash
    if position != start:
        gates.mark_collected(name, report.epoch, position, chained)
    return position


def _is_by(name: str, row: JournalRow) -> bool:
    try:
        return _Head.model_validate_json(row.text).gate == name
    except ValidationError:
        return False
