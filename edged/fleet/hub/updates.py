"""Works out the update that a report calls for. It writes nothing."""

from dataclasses import replace
from typing import Any

from edged.fleet.hub.gate_view import GateView
from edged.fleet.protocol.identity import Identity
from edged.fleet.protocol.messages import REMOVED, UNREAD, Lockdown, Report, Rules, SyncPosition
from edged.fleet.recovery.records import RULES_KEY, RecoveryRecord
from edged.store.fleet.gates import Gates
from edged.store.fleet.staging import Withdrawal
from edged.store.ledger import LatestChange
from edged.store.roster import Roster
from edged.store.zone_crossings import ZoneCrossings

ENTRIES_PAGE = 500
PASSAGES_PAGE = 1000


def is_known(roster: Roster, identity: Identity, position: SyncPosition) -> bool:
    """False for a version of a history that a restore has lost."""
    mark = roster.ledger.mark(position.version) or ""
    return position.mark == identity.proven_mark(position.version, mark)


def roster_part(
    roster: Roster, gates: Gates, identity: Identity, view: GateView, report: Report
) -> dict[str, Any]:
    follows, ledger, version = report.position, roster.ledger, roster.version
    after = follows.cursor if is_known(roster, identity, follows) else UNREAD
    touches = ledger.latest_changes(after, ENTRIES_PAGE)
    cursor = touches[-1].serial if touches else max(after, 0)
    reaches = SyncPosition(
        version, identity.proven_mark(version, ledger.mark(version) or ""), cursor
    )
    is_last = len(touches) < ENTRIES_PAGE or not ledger.latest_changes(cursor, 1)
    # The first update of each version carries every withdrawal, however many pages remain.
    withdrawn = {} if reaches.mark == follows.mark else ledger.withdrawals(after)
    deposits = _deposits(roster, gates, touches, 0 if after == UNREAD else follows.version)
    return {
        "reaches": reaches,
        "is_start": after == UNREAD,
        "entries": [view.entry(touch) for touch in touches],
        "rules": view.rules() if is_last and reaches != follows else None,
        "withdrawals": [Withdrawal(*each, identity.proof(*each)) for each in withdrawn.items()],
        "features": view.features(report.missing),
        "deposits": {key: each.sealed(identity, key) for key, each in deposits.items()},
    }


def empty_roster(follows: SyncPosition) -> dict[str, Any]:
    """Returns what wipes a removed gate: an ordinary whole roster, with nobody in it."""
    reaches = SyncPosition(follows.version, REMOVED, 0)
    return {"reaches": reaches, "is_start": True, "rules": Rules((), ())}


def order_for(report: Report, order: Lockdown) -> Lockdown:
    """Returns the order, under a number of its own for a gate that has since left the lockdown.

    A gate of edged 0.1 lets `normal` end the hub's lockdown, and obeys each number only once.
    """
    has_left = order.is_on and report.state.heard >= order.version and not report.state.lockdown
    return Lockdown(-report.journal_head, True) if has_left else order


def _deposits(
    roster: Roster, gates: Gates, touches: list[LatestChange], heard_version: int
) -> dict[str, RecoveryRecord]:
    """Whoever has not changed since they were added is the same in any backup that has them."""
    version, deposits = roster.version, {}
    mark = roster.ledger.mark(version) or ""
    for touch in touches:
        if (person := touch.person) and touch.is_amended:
            rights = replace(person, id="", name="", consent=person.consent and "given")
            deposits[touch.pseudonym] = RecoveryRecord(version=version, mark=mark, rights=rights)
        elif person is None and (gate := gates.with_key(touch.pseudonym)):
            named = gate.name, gate.keys
            deposits[touch.pseudonym] = RecoveryRecord(version=version, mark=mark, gate=named)
    if last := roster.ledger.last_rule_change(heard_version):
        rules = Rules((*roster.groups().values(),), (*sorted(roster.holidays()),))
        deposits[RULES_KEY] = RecoveryRecord(
            version=last.number, mark=last.mark, rules=rules, time=last.made.time
        )
    return deposits


def passages_part(
    roster: Roster, passages: ZoneCrossings, view: GateView, zone: str, cursor: int
) -> dict[str, Any]:
    page = passages.after(cursor, zone, PASSAGES_PAGE)
    is_full = len(page) == PASSAGES_PAGE
    return {
        "passages": [
            each for each in page.values() if view.includes(roster.behind(each.pseudonym))
        ],
        "passages_cursor": max(page) if is_full else passages.head,
        "are_passages_current": not is_full,
    }
