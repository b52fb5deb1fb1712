"""Any sequence of inputs to the rules and the door, against a plain statement of what is right."""

from dataclasses import replace
from datetime import timedelta

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from edged.access.authenticator import Authenticator
from edged.access.door import HOLD_STEP_S, Door, Grant, Mode
from edged.access.rules import Passback
from edged.access.settings import AccessSettings, DoorSettings
from edged.records.group import Group, parse_span
from edged.records.person import Factors, Person, pin_digest
from tests.access.site import MONDAY_NOON, MemoryFacts, verdict

PEOPLE = st.sampled_from("ab")
CARDS, PINS = {"a": "1:1", "b": "1:2"}, {"a": "111111", "b": "222222"}
UNLOCK_S, CLAIM_S = 3, 10
HARMS = [
    {"revoked": True},
    {"valid_until": MONDAY_NOON},
    {"valid_from": MONDAY_NOON + timedelta(days=1)},
    {"groups": ("nights",)},
    {"groups": ("elsewhere",)},
]
GROUPS = {
    "nights": Group("nights", (parse_span("daily 22:00-06:00"),)),
    "elsewhere": Group("elsewhere", gates=("south",)),
}


class Gate(RuleBasedStateMachine):
    @initialize(
        kind=st.sampled_from(["door", "turnstile"]),
        factors=st.sampled_from([each for each in Factors if each is not Factors.PIN]),
        fallback=st.booleans(),
        override=st.none() | st.sampled_from(Factors),
    )
    def build(self, kind, factors, fallback, override):
        self.sound = {
            id_: Person(id_, cards=(CARDS[id_],), pin=pin_digest(PINS[id_])) for id_ in CARDS
        }
        self.sound["b"] = replace(self.sound["b"], factors=override)
        self.access_state = MemoryFacts(dict(self.sound))
        self.access_state.now = replace(self.access_state.now, groups=GROUPS)
        self.access = AccessSettings(factors=factors, pin_fallback=fallback, claim_seconds=CLAIM_S)
        self.authenticator = Authenticator(self.access, 3, self.access_state)
        self.door = Door(DoorSettings(kind=kind, unlock_seconds=UNLOCK_S))
        self.levels = {"contact": False, "exit": False, "fire": False}
        self.now_s = 0.0
        self.door.sense(self.levels, 0)
        self.card = None  # the last one shown and not yet used, and when
        self.rejected_s = -1e9
        self.may_be_open_until_s = self.may_exit_until_s = -1
        self.is_held = False
        self.grants = 0

    @rule(seconds=st.sampled_from([0.05, 0.3, 0.9, 1.1, 3, 11, 100]))
    def wait(self, seconds):
        self.now_s += seconds
        self.door.tick(self.now_s)
        decision = self.authenticator.on_tick(self.now_s)
        assert not (decision and decision.accepted)

    @rule(who=PEOPLE | st.none(), lag_s=st.sampled_from([0, 0, 0.5, 1.5]))
    def show_card(self, who, lag_s):
        self.card = who, self.now_s
        decision = self.authenticator.on_card(CARDS.get(who, "9:9"), self.now_s)
        self.act(decision, who, {Factors.CARD}, lag_s)

    @rule(who=PEOPLE | st.none())
    def be_seen(self, who):
        proven = {Factors.BIOMETRIC}
        if self.has_shown_card(who, CLAIM_S):
            proven.add(Factors.CARD_AND_BIOMETRIC)
        if who is None:
            self.rejected_s = self.now_s
        claimed = self.authenticator.claimed(self.now_s)
        if claimed and who != claimed:
            who, self.rejected_s = None, self.now_s
        self.act(self.authenticator.on_verdict(verdict(who), claimed, self.now_s), who, proven)

    @rule(who=PEOPLE | st.none())
    def type_pin(self, who):
        proven = {Factors.PIN}
        if self.has_shown_card(who, 2 * CLAIM_S):
            proven.add(Factors.CARD_AND_PIN)
            if self.access.pin_fallback and self.now_s - self.rejected_s <= 2 * CLAIM_S:
                proven |= {Factors.BIOMETRIC, Factors.CARD_AND_BIOMETRIC}
        self.act(self.authenticator.on_pin(PINS.get(who, "000000"), self.now_s), who, proven)

    @rule(who=PEOPLE, harm=st.sampled_from([*HARMS, "erased", "inside", None, None]))
    def change_rights(self, who, harm):
        self.access_state.people[who] = self.sound[who]
        self.access_state.passbacks[who] = Passback.VIOLATED if harm == "inside" else Passback.CLEAR
        if harm == "erased":
            del self.access_state.people[who]
        elif isinstance(harm, dict):
            self.access_state.change(who, **harm)

    @rule(local=st.sampled_from([None, MONDAY_NOON]))
    def lose_or_regain_the_time(self, local):
        self.access_state.now = replace(self.access_state.now, local=local)

    @rule(mode=st.sampled_from(Mode), lag_s=st.sampled_from([0, 2]))
    def command(self, mode, lag_s):
        self.access_state.now = replace(self.access_state.now, lockdown=mode is Mode.LOCKDOWN)
        self.is_held = mode is Mode.HOLD_OPEN and lag_s == 0
        if mode is Mode.LOCKDOWN:
            self.may_be_open_until_s = -1
        self.door.set_mode(mode, self.now_s - lag_s, self.now_s)

    @rule(name=st.sampled_from(["contact", "exit", "fire"]))
    def toggle(self, name):
        self.levels[name] = not self.levels[name]
        if name == "exit" and self.levels[name]:
            self.may_exit_until_s = self.now_s + 1 + UNLOCK_S
            self.grants += 1
        self.door.sense(dict(self.levels), self.now_s)

    def has_shown_card(self, who, within_s):
        return (
            self.card is not None and self.card[0] == who and self.now_s - self.card[1] < within_s
        )

    def act(self, decision, who, proven, lag_s=0):
        if not (decision and decision.accepted):
            return
        assert decision.person == who
        assert self.access_state.people.get(who) == self.sound[who]
        assert self.access_state.passback(who) is Passback.CLEAR
        assert not self.access_state.now.lockdown
        assert (self.sound[who].factors or self.access.factors) in proven
        if decision.card_holder:
            self.card = None
        if lag_s <= 1:
            self.may_be_open_until_s = max(
                self.may_be_open_until_s, self.now_s - lag_s + 1 + UNLOCK_S
            )
            self.grants += 1
        self.door.grant(Grant(self.now_s - lag_s, {"decision_seq": self.grants}), self.now_s)

    @invariant()
    def the_lock_is_released_only_for_a_cause_and_only_for_its_time(self):
        until_s = self.door.released_until_s
        if self.is_held or self.levels["fire"]:
            assert self.now_s < until_s <= self.now_s + HOLD_STEP_S
        elif until_s is not None:
            allowed_s = max(self.may_be_open_until_s, self.may_exit_until_s)
            assert self.now_s < until_s <= min(allowed_s, self.now_s + UNLOCK_S) + 1e-9

    @invariant()
    def there_is_at_most_one_unlock_and_one_passage_for_each_grant(self):
        names = [event["event"] for event in self.door.events]
        assert names.count("passed") <= names.count("unlocked") <= self.grants


TestGate = Gate.TestCase
TestGate.settings = settings(
    max_examples=200, stateful_step_count=60, deadline=None, derandomize=True, database=None
)
