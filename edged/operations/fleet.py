"""Reports how far the hub's gates have followed it, and gives orders to all of them."""

import time
from collections import Counter
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

from edged.fleet.protocol.messages import Lockdown, keep_order, last_order
from edged.operations.gate_templates import Lacking, lacking_templates
from edged.operations.gates import known_gate, running_remote_calls
from edged.records.change import Change
from edged.records.errors import BadInput
from edged.records.message import timestamp
from edged.site.site import Site
from edged.store.fleet.gates import MISSED_HEARTBEATS, GateRecord

CONFIRMATION_WAIT_S = 3
_POLL_S = 0.02

Confirmation = Literal["refuses", "applied", "lockdown"]


class GateStatus(TypedDict):
    gate: str
    online: bool
    last_seen: str | None
    roster_version: int
    current: bool  # it holds the hub's roster, and has scrubbed whoever was erased
    refuses_revoked: bool  # true before `current`, during a long transfer
    lockdown: bool
    traits: list[str]
    lacks_templates: dict[str, int]  # people, by the stamp of a method that the gate runs
    key_serial: int
    journal_backlog: int


class FleetStatus(TypedDict):
    running: bool
    roster_version: int
    lockdown: bool  # the order
    outside_lockdown: list[str]  # during one: the gates that are not known to be in it now
    gates: list[GateStatus]
    unwiped_gates: list[str]  # removed or replaced, and they may still hold a roster
    unknown_gates: list[str]  # they may still admit people, and no change reaches them


def fleet_status(site: Site) -> FleetStatus:
    site.require_hub()
    with site.database.transaction():
        version, gates = site.roster.version, site.gates.all()
    lacking = lacking_templates(site, gates)
    is_running = site.remote_calls is not None
    statuses = [_status(gate, version, lacking[gate.name], is_running) for gate in gates]
    unwiped, unknown = _unwiped_names(site), site.gates.unknown.names()
    is_ordered = last_order(site.database).is_on
    # A gate that cannot hear the hub may have been taken out of lockdown on its controller.
    outside = [each["gate"] for each in statuses if not (each["lockdown"] and each["online"])]
    return FleetStatus(
        running=is_running,
        roster_version=version,
        lockdown=is_ordered,
        outside_lockdown=[*dict.fromkeys(outside + unwiped + unknown)] if is_ordered else [],
        gates=statuses,
        unwiped_gates=unwiped,
        unknown_gates=unknown,
    )


def unconfirmed_gates(site: Site, of: Confirmation) -> list[str]:
    """Returns the gates that have yet to confirm the present roster, or to wipe a removed one's.

    It waits briefly for any that are online.
    """
    version, order = site.roster.version, last_order(site.database)
    deadline_s = _deadline_s(site)

    def has_confirmed(gate: GateRecord) -> bool:
        if of == "applied":
            return _has_applied(gate, version)
        return gate.state.heard >= version and (
            of == "refuses" or gate.state.lockdown == order.is_on
        )

    waiting = site.gates.all()
    while waiting := [gate for gate in waiting if not has_confirmed(gate)]:
        if not _is_worth_waiting(waiting, deadline_s):
            break
        time.sleep(_POLL_S)
        waiting = [site.gates.get(gate.name) or gate for gate in waiting]
    names = [gate.name for gate in waiting] + _unwiped_names(site) + site.gates.unknown.names()
    return [*dict.fromkeys(names)]


def await_wipes(site: Site) -> list[str]:
    """Returns the removed gates that are not wiped, after a brief wait for any that are online."""
    deadline_s, gates = _deadline_s(site), site.gates
    while _is_worth_waiting([each.record for each in gates.unwiped() if each.record], deadline_s):
        time.sleep(_POLL_S)
    return _unwiped_names(site)


def order_lockdown(site: Site, is_on: bool) -> None:
    """Orders or ends a lockdown. It is in the roster, so an absent gate obeys on its return."""
    site.require_hub()
    with site.database.transaction():
        change = Change(site.roster.version + 1, "lockdown" if is_on else "normal")
        site.roster.apply(change)
        keep_order(site.database, Lockdown(change.version, is_on))
        site.journal.event("command", action=change.action)


def leave_hubs_lockdown(site: Site) -> None:
    """Lets `normal` end the hub's lockdown at a gate that has lost its hub, until it is back."""
    if site.config.fleet is None:
        raise BadInput("--without-hub is for a gate in a fleet, on its own controller")
    site.require_running()
    with site.database.transaction():
        if (order := last_order(site.database)).is_on:
            if site.access_state.hears_hub():
                raise BadInput(
                    f"the hub has answered within the last {MISSED_HEARTBEATS} heartbeats;"
                    " run `edged normal` there, or wait if it has just gone"
                )
            keep_order(site.database, order._replace(is_on=False))
            site.journal.event("hub_overruled")


def run_at_gate(
    site: Site, gate: str, operation: str, arguments: list[Any], groups: list[str]
) -> Any:
    """Runs a step of a live enrolment at a gate. It checks the groups before anyone walks."""
    known_gate(site, gate)
    for group in groups:
        site.known_group(group)
    return running_remote_calls(site).ask(gate, operation, arguments)


def _deadline_s(site: Site) -> float:
    return time.monotonic() + CONFIRMATION_WAIT_S * (site.remote_calls is not None)


def _is_worth_waiting(gates: list[GateRecord], deadline_s: float) -> bool:
    return time.monotonic() < deadline_s and any(gate.is_online(time.time()) for gate in gates)


def _unwiped_names(site: Site) -> list[str]:
    names = dict.fromkeys(each.name for each in site.gates.unwiped())
    return [f"{name} (old controller)" if site.gates.get(name) else name for name in names]


def _has_applied(gate: GateRecord, version: int) -> bool:
    return gate.state.is_settled and gate.state.applied >= version


def _status(gate: GateRecord, version: int, lacking: Lacking, is_hub_running: bool) -> GateStatus:
    state = gate.state
    return GateStatus(
        gate=gate.name,
        online=is_hub_running and gate.is_online(time.time()),
        last_seen=timestamp(datetime.fromtimestamp(gate.seen_s, UTC)) if gate.seen_s else None,
        roster_version=state.applied,
        current=_has_applied(gate, version),
        refuses_revoked=state.heard >= version,
        lockdown=state.lockdown,
        traits=[*map(str, state.traits)],
        lacks_templates=dict(Counter(stamp for stamps in lacking.values() for stamp in stamps)),
        key_serial=gate.key_serial,
        journal_backlog=gate.uncollected,
    )
