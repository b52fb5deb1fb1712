"""A gate's copy of the roster: updates gather in staging, then come into force in one step."""

from pydantic import BaseModel

from edged.fleet.deposit import RULES_KEY
from edged.fleet.messages import UNREAD, Position, Rules, Update
from edged.records.change import Change
from edged.records.trait import Trait
from edged.store.database import Database
from edged.store.deposits import KeptDeposits
from edged.store.journal import Journal
from edged.store.roster import Roster
from edged.store.staging import Staging


class _Progress(BaseModel, frozen=True):
    traits: tuple[Trait, ...] = ()  # that the hub chose features for
    position: Position = Position()
    is_settled: bool = False
    is_whole: bool = False  # staging began at the start of the list, so it replaces everyone
    rules: Rules | None = None  # set once the last entries are staged


class Replica:
    def __init__(
        self, database: Database, journal: Journal, roster: Roster, traits: tuple[Trait, ...]
    ) -> None:
        self.staging = Staging(database)
        self.deposits = KeptDeposits(database)
        self._database = database
        self._journal = journal
        self._roster = roster
        if (progress := self._progress).traits != traits:
            self._save(_Progress(traits=traits, position=progress.position._replace(cursor=UNREAD)))

    @property
    def position(self) -> Position:
        return self._progress.position

    @property
    def is_settled(self) -> bool:
        return self._progress.is_settled

    def stage(self, update: Update) -> bool:
        """Whether it brought anything new."""
        with self._database.transaction():
            progress = self._progress
            if has_moved := update.reaches != progress.position:
                if update.is_start:
                    self.staging.clear()
                self.staging.add(update.entries)
                self.staging.withdraw(update.withdrawals)
                self.deposits.keep(update.deposits)
                self.deposits.drop(
                    each.surrogate for each in update.withdrawals if each.standing == "erased"
                )
                self._save(
                    _Progress(
                        traits=progress.traits,
                        position=update.reaches,
                        is_whole=progress.is_whole or update.is_start,
                        rules=update.rules,
                    )
                )
            return self.staging.supply(update.features) or has_moved

    def settle(self) -> Change | None:
        """Applies what is staged, once it is all there."""
        progress = self._progress
        if progress.rules is None or self.staging.missing(1):
            return None
        # Nothing else writes this roster, so decisions need not wait for the comparison.
        change = self._change(progress, progress.rules)
        with self._database.transaction():
            self._roster.apply(change)
            self.staging.lift_withdrawals()
            if progress.is_whole:
                self.deposits.drop_unstaged(RULES_KEY)
            self.staging.clear()
            self._save(
                _Progress(traits=progress.traits, position=progress.position, is_settled=True)
            )
            self._journal.event(
                change.action,
                roster_version=change.version,
                changed=len({each.id for each in change.people} | change.stored_features.keys()),
                removed=len(change.erased),
            )
        return change

    def _change(self, progress: _Progress, rules: Rules) -> Change:
        held = self.staging.in_force(staged_only=not progress.is_whole)
        people, digests, surrogates = [], {}, {}
        for entry in self.staging.entries():
            if person := entry.person:
                person_before, digests_before = held.pop(entry.surrogate, (None, {}))
                surrogates[person.id] = entry.surrogate
                if person != person_before:
                    people.append(person)
                if entry.digests != digests_before:
                    digests[person.id] = entry.digests
        return Change(
            progress.position.version,
            "roster_applied",
            tuple(people),
            stored_features=digests,
            erased=tuple(person.id for person, _ in held.values()),
            groups=rules.groups,
            holidays=rules.holidays,
            follows=self._roster.version,
            hub_surrogates=surrogates,
        )

    @property
    def _progress(self) -> _Progress:
        return _Progress.model_validate_json(self._database.get("replica", "{}"))

    def _save(self, progress: _Progress) -> None:
        self._database.put("replica", progress.model_dump_json())
