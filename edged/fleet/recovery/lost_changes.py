"""Makes a restored hub repeat the changes that its deposits show it has lost.

A person only ever loses rights here, so the order in which gates return does not matter.
"""

from collections.abc import Mapping
from dataclasses import replace

from edged.fleet.protocol.messages import Rules
from edged.fleet.recovery.records import RULES_KEY, RecoveryRecord
from edged.records.change import Change
from edged.records.group import Group
from edged.records.person import Factors, Person
from edged.signing.envelope import PublicKeys
from edged.store.fleet.gates import ANY_KEY, GateRecord, Gates
from edged.store.journal.chain import Journal
from edged.store.roster import Roster

RECOVERY = "recovery"  # who the journal and `hub access` say made these changes


def repeat_lost_changes(
    roster: Roster, gates: Gates, journal: Journal, lost: Mapping[str, RecoveryRecord]
) -> None:
    """Inside a transaction, acting as RECOVERY."""
    people = []
    for key, deposit in lost.items():
        if deposit.gate:
            _readmit(roster, gates, journal, *deposit.gate)
        person = roster.behind(key)
        if person and deposit.rights and (after := narrowed(person, deposit.rights)) != person:
            people.append(after)
    if people:
        roster.apply(Change(roster.version + 1, "changed", tuple(people)))
    if (last := lost.get(RULES_KEY)) and last.rules:
        _restate(roster, last.rules, last.time)


def narrowed(now: Person, later: Person) -> Person:
    """Returns the person with only the rights that a later record of theirs also gives."""
    # A PIN that went with a card may be too short, or someone else's, to be used alone.
    is_newly_alone = later.factors is Factors.PIN and now.factors is not Factors.PIN
    return replace(
        now,
        groups=tuple(name for name in now.groups if name in later.groups),
        cards=tuple(card for card in now.cards if card in later.cards),
        pin=now.pin if now.pin == later.pin and not is_newly_alone else None,
        factors=later.factors,
        valid_from=max(filter(None, [now.valid_from, later.valid_from]), default=None),
        valid_until=min(filter(None, [now.valid_until, later.valid_until]), default=None),
        consent=later.consent and now.consent,
    )


def _readmit(roster: Roster, gates: Gates, journal: Journal, name: str, keys: PublicKeys) -> None:
    if gates.get(name) or roster.ledger.is_erased(keys.id):
        return
    if gates.unknown.dismissed_key(name) == ANY_KEY:
        return
    gates.put(GateRecord(name=name, keys=keys))
    gates.unknown.forget(name)
    announce_gate(roster, keys)
    journal.event("gate_added", at_gate=name)


def announce_gate(roster: Roster, keys: PublicKeys) -> None:
    """So that the other gates are given its deposit."""
    roster.ledger.mark_changed(keys.id, "active")
    roster.apply(Change(roster.version + 1, "gate_added"))


def _restate(roster: Roster, lost: Rules, lost_at: str) -> None:
    """Hours cannot be merged, so the later word stands: the lost one, or an operator's since."""
    groups = roster.groups()
    earlier: dict[str, Group] = {}
    restated = {group.name: group for group in lost.groups if group.name in groups}
    holidays = lost.holidays if {*lost.holidays} != roster.holidays() else None
    for version in roster.ledger.rule_changes():
        is_later = version.made.time > lost_at and version.made.operator != RECOVERY
        for group in version.groups or ():
            if is_later and group != earlier.get(group.name):
                restated.pop(group.name, None)
            earlier[group.name] = group
        if is_later and version.holidays is not None:
            holidays = None
    if groups | restated != groups:
        changed = (*(groups | restated).values(),)
        roster.apply(Change(roster.version + 1, "groups_changed", groups=changed))
    if holidays is not None:
        roster.apply(Change(roster.version + 1, "holidays_changed", holidays=holidays))
