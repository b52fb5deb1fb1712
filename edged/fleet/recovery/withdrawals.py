"""What a restored roster has forgotten: revocations, erasures and gates."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from edged.fleet.protocol.identity import Identity
from edged.records.change import Change, Standing
from edged.records.topics import parse_gate_id
from edged.signing.envelope import Envelope, Refused, Route
from edged.store.fleet.gates import ANY_KEY, Gates, UnknownGates
from edged.store.roster import Roster


def withdraw_again(
    roster: Roster, gates: Gates, withdrawn: Mapping[str, Standing], past_version: int
) -> Change:
    """Inside a transaction. The new version is beyond `past_version`, so gates never go back.

    `withdrawn` is by surrogate, or by the id of a removed gate's key.
    """
    known = roster.ledger.withdrawals()
    revoked, erased = [], []
    for pseudonym, standing in withdrawn.items():
        if known.get(pseudonym) in (standing, "erased"):
            continue
        if (person := roster.behind(pseudonym)) is None:
            roster.ledger.mark_changed(pseudonym, "erased")
        elif standing == "erased":
            erased.append(person.id)
        else:
            revoked.append(replace(person, revoked=True))
    for gate in gates.all():
        if gate.keys.id in withdrawn:
            gates.remove(gate)
            gates.unknown.note(gate.name)  # it may have been replaced, not removed
    change = Change(
        max(roster.version, past_version) + 1,
        "revoked",
        tuple(revoked),
        erased=tuple(erased),
        follows=roster.version,
    )
    roster.apply(change)
    return change


def note_stray(strays: UnknownGates, identity: Identity, name: str, payload: bytes) -> None:
    """For a report under a name that the hub has no keys for."""
    route = Route(identity.root, name, "up")
    try:
        parse_gate_id(name)
        envelope = Envelope.parse(payload, route)
    except (ValueError, Refused):
        return
    if (removed_key := strays.dismissed_key(name)) == ANY_KEY:
        return
    if removed_key:
        # Under another key, the name has been given out again since the backup.
        with suppress(Refused):
            envelope.open(route, removed_key, identity.sealing_key)
            return
    strays.note(name)
