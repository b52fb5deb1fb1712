"""The part of the hub's roster that one gate may see, a page at a time."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from edged.access.rules import AccessContext, groups_at_gate
from edged.fleet.protocol.messages import Rules
from edged.records.person import Person
from edged.records.stamp import parts_of, traits_of
from edged.records.trait import Trait
from edged.store.fleet.gates import GateRecord
from edged.store.fleet.staging import RosterRow
from edged.store.ledger import LatestChange
from edged.store.roster import Roster

MOST_FEATURE_BYTES = 4 << 20  # in one update


class GateView:
    def __init__(self, roster: Roster, gate: GateRecord, traits: Collection[Trait]) -> None:
        self._roster = roster
        self._traits = set(traits)
        self._key_id = gate.keys.id
        self._groups = {
            name: replace(group, gates=())
            for name, group in roster.groups().items()
            if not group.gates or gate.name in group.gates
        }
        self._access_context = AccessContext(gate.name, None, self._groups, in_fleet=True)

    def includes(self, person: Person | None) -> bool:
        """The revoked too, so that the gate can refuse them by name."""
        return person is not None and bool(groups_at_gate(person, self._access_context))

    def entry(self, touch: LatestChange) -> RosterRow:
        if not (touch.person and self.includes(touch.person)):
            return RosterRow(touch.pseudonym, touch.standing, None, {})
        groups = tuple(group.name for group in groups_at_gate(touch.person, self._access_context))
        person = replace(touch.person, name="", consent="", groups=groups)
        sensed = {}
        for filed, digest in self._roster.digests(person.id).items():
            stamp, maker = parts_of(filed)
            if maker in ("", self._key_id) and traits_of(stamp) <= self._traits:
                sensed[stamp] = digest
        return RosterRow(touch.pseudonym, touch.standing, person, sensed)

    def rules(self) -> Rules:
        return Rules(tuple(self._groups.values()), tuple(sorted(self._roster.holidays())))

    def features(self, digests: Iterable[bytes]) -> dict[bytes, bytes]:
        """A digest cannot be guessed: a gate learns it only from an entry of its own."""
        found, size = {}, 0
        for digest in digests:
            if size < MOST_FEATURE_BYTES and (packed := self._roster.packed_features(digest)):
                found[digest] = packed
                size += len(packed)
        return found
