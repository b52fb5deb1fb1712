"""The hub's side of the sync. It is handed messages and the time, and touches only its store.

It keeps each gate's latest report, and answers it once at first and again whenever there is news.
"""

from typing import Any, NamedTuple

from edged.fleet.answer import is_known, passages_part, roster_part
from edged.fleet.collection import collect
from edged.fleet.deposit import Deposit
from edged.fleet.errands import Errands
from edged.fleet.identity import Identity
from edged.fleet.lockdown import last_order
from edged.fleet.lost_changes import RECOVERY, repeat_lost_changes
from edged.fleet.messages import Report, Update
from edged.fleet.recovery import note_stray, withdraw_again
from edged.fleet.settings import HubSettings
from edged.fleet.view import View
from edged.records.actor import acting_as
from edged.records.change import Change
from edged.records.errors import BadInput
from edged.signing.envelope import Endorsement, Envelope, Refused, Route, seal
from edged.store.database import Database
from edged.store.deposits import SpentDeposits
from edged.store.gates import GateRecord, Gates
from edged.store.journal import Journal
from edged.store.passages import Passages
from edged.store.roster import Roster, digest_of

# What a kept report no longer needs.
_USED: dict[str, Any] = {
    "journal": [],
    "config": None,
    "withdrawals": None,
    "deposits": {},
    "outcome": None,
}


class Outgoing(NamedTuple):
    gate: str
    payload: bytes


class Hub:
    def __init__(
        self, settings: HubSettings, database: Database, journal: Journal, roster: Roster
    ) -> None:
        self.errands = Errands(journal.grew)
        self._recoveries: list[Change] = []
        self._settings = settings
        self._database = database
        self._journal = journal
        self._roster = roster
        self._gates = Gates(database)
        self._passages = Passages(database)
        self._reports: dict[str, tuple[str, Report]] = {}  # by gate, with its key's id
        self._owed: dict[str, None] = {}  # gates to answer, in order
        self._told = (-1, -1)  # the roster version and passage that every gate has been sent

    def receive(self, name: str, payload: bytes, now_s: float) -> None:
        """Raises Refused. `now_s` is on the wall clock."""
        # Apart from the transaction, which a refusal rolls back.
        if self._gates.get(name) is None:
            note_stray(self._gates.strays, self._identity, name, payload)
        with self._database.transaction():
            if (gate := self._gates.get(name)) is None:
                raise Refused("unknown_gate")
            identity = self._identity
            route = Route(identity.root, name, "up")
            envelope = Envelope.parse(payload, route)
            report = Report.unpacked(envelope.open(route, gate.keys.signing, identity.sealing_key))
            is_lost = not is_known(self._roster, identity, report.position)
            if is_lost and not identity.has_marked(*report.position[:2]):
                raise Refused("invented_version")
            self._outrank(envelope.endorsement)
            if is_lost:
                gate = self._recover(gate, report)
                report = report.model_copy(update={"echo_s": 0})
            collected = collect(name, report, self._gates, self._journal, self._passages)
            # Only a report that echoes a recent update says anything about the present.
            if 0 < report.echo_s <= now_s and not report.echo_s < gate.seen_s <= now_s:
                gate = gate.but(
                    state=report.state,
                    seen_s=report.echo_s,
                    key_serial=envelope.endorsement.serial if envelope.endorsement else 0,
                    uncollected=max(report.journal_head - collected, 0),
                )
                if report.config is not None:
                    self._gates.keep_config(name, report.config)
            if self._gates.get(name):
                self._gates.put(gate)
        if report.outcome:
            self.errands.finish(name, report.outcome)
        self._reports[name] = gate.keys.id, report.model_copy(update=_USED)
        self._owed[name] = None

    def take_recoveries(self) -> list[Change]:
        """For the caller, who scrubs whoever was erased again and rewrites the broker's files."""
        recoveries, self._recoveries = self._recoveries, []
        return recoveries

    def next_update(self, now_s: float, is_clock_trusted: bool) -> Outgoing | None:
        """None once no gate is owed anything."""
        with self._database.transaction():
            self._notice_news()
            while self._owed:
                name = next(iter(self._owed))
                del self._owed[name]
                key_id, report = self._reports[name]
                if (gate := self._gates.get(name)) and gate.keys.id == key_id:
                    break
                del self._reports[name]
            else:
                return None
            update = Update(
                nonce=report.nonce,
                sent_s=now_s,
                is_clock_trusted=is_clock_trusted,
                follows=report.position,
                **self._answer(gate, report, now_s),
            )
        self._reports[name] = key_id, report.model_copy(update={"missing": []})
        identity = self._identity
        route = Route(identity.root, name, "down")
        key, endorsement = identity.signing_key, identity.endorsement
        return Outgoing(name, seal(update.packed(), route, key, endorsement, gate.keys.sealing))

    def _notice_news(self) -> None:
        version, passage = self._roster.version, self._passages.head
        if version != self._told[0]:
            # Those who are fetching features go last, so that a revocation waits behind nothing.
            order = sorted(self._reports, key=lambda name: len(self._reports[name][1].missing))
            self._owed = dict.fromkeys(order)
        elif passage != self._told[1]:
            self._owed |= {name: None for name, kept in self._reports.items() if kept[1].state.zone}
        self._owed |= dict.fromkeys(self.errands.take_unsent() & self._reports.keys())
        self._told = version, passage

    def _answer(self, gate: GateRecord, report: Report, now_s: float) -> dict[str, Any]:
        roster, follows, zone = self._roster, report.position, report.state.zone
        is_recovered = follows.mark == gate.recovered_mark and follows.version < roster.version
        if not (is_known(roster, self._identity, follows) or is_recovered):
            return {"reaches": follows, "is_recall": True}
        view = View(roster, gate, report.state.traits)
        parts = roster_part(roster, self._gates, self._identity, view, report)
        parts |= {
            "lockdown": last_order(self._database),
            "collected": (report.epoch, *self._gates.collected(gate.name, report.epoch)),
            "config_digest": digest_of(self._gates.config(gate.name).encode()),
            "passages_cursor": report.passages_cursor,
            "errand": self.errands.open_at(gate.name),
        }
        if zone and report.state.is_settled and parts["reaches"] == follows:
            parts |= passages_part(roster, self._passages, view, zone, report.passages_cursor)
            neighbours = self._gates.in_zone(zone)
            parts["are_passages_current"] &= all(each.is_online(now_s) for each in neighbours)
        return parts

    def _recover(self, gate: GateRecord, report: Report) -> GateRecord:
        """The gate has seen a history that this hub has lost."""
        identity, (version, mark, _) = self._identity, report.position
        state = gate.state.model_copy(update={"applied": 0, "heard": 0, "is_settled": False})
        is_recovered = mark == gate.recovered_mark and version < self._roster.version
        if report.withdrawals is None or is_recovered:
            return gate if is_recovered else gate.but(state=state)
        withdrawn = {
            surrogate: standing
            for surrogate, standing, proof in report.withdrawals
            if identity.has_said(proof, surrogate, standing)
        }
        spent, lost = SpentDeposits(self._database), {}
        for key, sealed in report.deposits.items():
            deposit = Deposit.opened(identity, key, sealed)
            if deposit and spent.spend(key, deposit.version, deposit.mark):
                lost[key] = deposit
        with acting_as(RECOVERY):
            change = withdraw_again(self._roster, self._gates, withdrawn, version)
            repeat_lost_changes(self._roster, self._gates, self._journal, lost)
        self._journal.event("gate_recovered", at_gate=gate.name, roster_version=change.version)
        self._recoveries.append(change)
        return gate.but(state=state, recovered_mark=mark)

    def _outrank(self, shown: Endorsement | None) -> None:
        """The signing key may have been rotated since the backup that this hub came from."""
        identity = self._identity
        own = identity.endorsement
        if shown and shown != own and shown.serial >= own.serial and shown.is_by(identity.root):
            try:
                identity = identity.rotated(self._settings.root_key_file, shown.serial)
            except BadInput:
                raise Refused("root_key_needed") from None
            identity.save(self._database)
            self._journal.event("key_rotated", serial=identity.endorsement.serial)

    @property
    def _identity(self) -> Identity:
        """Read each time, because an operator may rotate or restore it."""
        return Identity.load(self._database)
