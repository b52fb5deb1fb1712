"""Repeats the revocations and erasures that a restored roster has forgotten."""

from collections.abc import Mapping
from dataclasses import replace

from edged.records.change import Change, Standing
from edged.store.gates import Gates
from edged.store.roster import Roster


def withdraw_again(
    roster: Roster, gates: Gates, withdrawn: Mapping[str, Standing], past_version: int
) -> Change:
    """Inside a transaction. The new version is beyond `past_version`, so gates never go back.

    `withdrawn` is by surrogate, or by the id of a removed gate's key.
    """
    known = roster.ledger.withdrawals()
    revoked, erased = [], []
    for surrogate, standing in withdrawn.items():
        if known.get(surrogate) in (standing, "erased"):
            continue
        if (person := roster.behind(surrogate)) is None:
            roster.ledger.touch(surrogate, "erased")
        elif standing == "erased":
            erased.append(person.id)
        else:
            revoked.append(replace(person, revoked=True))
    for gate in gates.all():
        if gate.keys.id in withdrawn:
            gates.remove(gate)
    change = Change(
        max(roster.version, past_version) + 1,
        "revoked",
        tuple(revoked),
        erased=tuple(erased),
        follows=roster.version,
    )
    roster.apply(change)
    return change
